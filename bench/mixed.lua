-- Keeps a Lua interpreter busy with calls, tables, strings and garbage, in about equal parts.

local function fibonacci(n)
  return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end

local function calls()
  assert(fibonacci(28) == 317811)
  for i = 1, 300000 do
    assert(select(2, pcall(math.max, i, 0)) == i)
  end
end

local function tables()
  local count = 50000
  for _ = 1, 2 do
    local list, position = {}, {}
    for i = 1, count do
      list[#list + 1] = i * 7919 % count
      position[list[i] + 0.5] = i
    end
    for key, i in pairs(position) do
      assert(list[i] + 0.5 == key)
    end
    table.sort(list)
    assert(list[count] == count - 1)
  end
end

local function strings()
  local count, words = 80000, {}
  for i = 1, count do
    words[i] = ("word%d"):format(i):upper() .. "!"
  end
  local sum = 0
  for digits in table.concat(words, " "):gmatch("WORD(%d+)!") do
    sum = sum + tonumber(digits)
  end
  assert(sum == count * (count + 1) // 2)
end

local function tree(depth)
  return depth == 0 and {} or { left = tree(depth - 1), right = tree(depth - 1) }
end

local function leaves(node)
  return node.left and leaves(node.left) + leaves(node.right) or 1
end

local function garbage()
  for _ = 1, 150 do
    assert(leaves(tree(10)) == 1024)
  end
end

for _ = 1, 2 do
  calls()
  tables()
  strings()
  garbage()
end
