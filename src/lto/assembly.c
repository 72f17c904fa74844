// The statics of a module, and then a scanner that finds the operands in any processor's assembly.
// Last come the symbols that top-level assembly defines.
#include "lto/assembly.h"

#include "base/glob.h"

#include <ctype.h>

// LLVM lists its statics. GCC has them among all the identifiers of a file's declarations, mixed
// with the names of types and fields.
void visit_statics(const IrModule *module, NameVisitor *visit, void *context) {
  if (module->compiler == COMPILER_GCC) {
    visit_gcc_identifiers(module, visit, context);
    return;
  }
  // Both lists are needed: only the irsymtab has the labels of top-level assembly, and some bitcode
  // has no irsymtab.
  IrSymbols listed = list_llvm_statics(module);
  EACH(symbol, listed)
    visit(context, symbol->name);
  IrDetails globals = list_llvm_details(module);
  EACH(global, globals) {
    // LLVM puts \1 before a name that comes from an asm label.
    u32 mark = global->name.size && *global->name.data == '\1';
    if (global->is_static)
      visit(context, (Text){global->name.data + mark, global->name.size - mark});
  }
}

// The scanner. A statement is some labels, a mnemonic or a directive, and operands. In GCC's IR,
// assembly looks like any other string constant, so the scanner must also tell "incl count(%rip)"
// from a message such as "count is %d". It goes by registers and mnemonics.

#define INTEL_KEYWORDS "ptr PTR *word *WORD byte BYTE offset OFFSET"

static bool is_in_word(char c) { return isalnum((u8)c) || c == '_' || c == '.' || c & 0x80; }

// Returns the next word, or an empty one if there is none, and moves `at` past it.
static Text next_word(const char **at, const char *end) {
  while (*at < end && !is_in_word(**at))
    ++*at;
  const char *start = *at;
  while (*at < end && (is_in_word(**at) || **at == '$'))
    ++*at;
  return (Text){start, *at - start};
}

static Text read_mnemonic(const char **at, const char *end) {
  Text word = next_word(at, end);
  while (*at < end && **at == ':')
    word = next_word(at, end);
  return word;
}

// The `ptr` of Intel's syntax counts too, since it is as sure a sign of assembly as a register.
static bool is_register(Text word) {
  return word.size <= 5 &&
         matches_one_of(copy_text(word),
                        "[a-z][0-9] [a-z][1-3][0-9] r[89][dwb] r1[0-5][dwb] [re][a-d]x [a-d][xlh] "
                        "[re][sd]i [sd]i [re][sbi]p ?mm[0-9] ?mm[1-3][0-9] [c-gs]s [sfgt]p ra lr "
                        "[wx]zr pc ip sl R[0-9] R1[0-5] SP LR PC ptr PTR");
}

// Looks for a numbered operand such as `%0` or `%k1`, an x86 register, or RISC-V's `%hi(`. Two
// letters, as in `%fs`, could equally be a printf conversion and the letter after it, so they count
// only where punctuation shows a list of operands.
static bool has_percent_operand(const char *start, const char *end) {
  for (const char *at = start; (at = memchr(at, '%', end - at)) && ++at < end;) {
    bool follows_comma = at - start > 3 && (at[-2] == ',' || at[-3] == ',');
    Text word = is_in_word(*at) ? next_word(&at, end) : text_of("");
    if (word.size == 2 && isalpha((u8)word.data[1]) &&
        !(at == end ? follows_comma : !!strchr(",:(", *at)))
      continue;
    if (is_register(word) ||
        matches_one_of(copy_text(word), "[0-9] [12][0-9] [A-Z][0-9] hi lo *_hi *_lo"))
      return true;
  }
  return false;
}

// Whether the mnemonic can take a symbol with no register or immediate beside it. Such are
// directives, jumps, and the x86 instructions whose only operand is in memory.
static bool takes_name_alone(Text mnemonic) {
  static const char *const kinds[] = {
      ".*byte .*word .short .int .long .quad .dc.? .set .equ* .reloc .symver .weak* .glob*l",
      ".thumb_set blx b.[nw] b??.[nw] bleq blne bl[cv][cs] bl[hl][iso] bl[gl][te] blmi blpl",
      "call call[wlq] lcall* *jmp* j j? j?? jn?? j*cxz loop* xbegin",
      "b bl beq bne b[cv][cs] b[hl][iso] b[gl][te] bmi bpl b.?? bc.?? tail prfm",
      "push push[wlq] pop pop[wlq] inc inc[bwlq] dec dec[bwlq] neg neg[bwlq] not[bwlq] nop*",
      "mul mul? imul* div div? idiv* s[ah][lr] s[ah][lr]? r[oc][lr] r[oc][lr]? set? set?? setn??",
      "fld* fst* fi[ls][dt]* f*add* f*sub* f*mul* f*div* fcom* ficom* fn* fx* fb* frstor* fsave",
      "xsave* xrstor* *mxcsr cmpxchg* prefetch* clflush* clwb cldemote ptwrite* ??tilecfg",
      "[ls][gil]dt* [ls]tr [ls]msw ver[rw] invlpg vmptr?? vmclear vmxon rstorssp clrssbsy"};
  char name[16] = {0};
  for (u32 i = 0; mnemonic.size < sizeof name && i < mnemonic.size; i++)
    name[i] = (char)tolower((u8)mnemonic.data[i]);
  for (u32 i = 0; i < COUNT_OF(kinds); i++)
    if (matches_one_of(name, kinds[i]))
      return true;
  return false;
}

static bool has_register_or_immediate(const char *at, const char *end) {
  for (Text word; (word = next_word(&at, end)).size;)
    if ((is_register(word) && word.data[-1] != '%') ||
        (word.data[-1] == '$' && isdigit((u8)*word.data)))
      return true;
  return false;
}

// `call f@PLT` has one name, and so has `inc dword ptr [count + 4]`.
static u32 count_names(const char *at, const char *end) {
  u32 count = 0;
  for (Text word; (word = next_word(&at, end)).size;)
    count += word.data[-1] != '@' && !isdigit((u8)*word.data) &&
             !matches_one_of(copy_text(word), INTEL_KEYWORDS);
  return count;
}

// Two words with only a space between them are prose, unless they are Intel's syntax.
static bool reads_as_prose(const char *at, const char *end) {
  for (Text word; (word = next_word(&at, end)).size;)
    if (end - at > 1 && at[0] == ' ' && isalpha((u8)at[1]) &&
        !matches_one_of(copy_text(word), INTEL_KEYWORDS))
      return true;
  return false;
}

static bool looks_like_assembly(const char *at, const char *end) {
  Text mnemonic = read_mnemonic(&at, end);
  if (text_is(mnemonic, "lock") || text_is(mnemonic, "notrack"))
    mnemonic = next_word(&at, end);
  while (at < end && !isblank((u8)*at)) // Skip the rest of a mnemonic such as `mov%z0` or `mov{l}`.
    at++;
  if (at == end || reads_as_prose(at, end))
    return false;
  if (has_percent_operand(at, end) || ((memchr(at, ',', end - at) || memchr(at, '[', end - at)) &&
                                       has_register_or_immediate(at, end)))
    return true;
  u32 names = text_is(mnemonic, "prfm") ? 2 : 1;
  return takes_name_alone(mnemonic) && (*mnemonic.data == '.' || count_names(at, end) == names);
}

static void add_operands(StringSet *operands, const char *at, const char *end) {
  read_mnemonic(&at, end);
  for (Text word; (word = next_word(&at, end)).size;)
    if (!isdigit((u8)*word.data) && word.data[-1] != '%' && word.data[-1] != '\\')
      add_to_set(operands, copy_text(word));
}

// A `#` may also start an immediate, and Arm's `@` is part of `f@PLT` and `@function` elsewhere.
// But then no space follows.
static bool starts_comment(const char *at) {
  return *at == '#' || *at == '@' ? isblank((u8)at[1])
                                  : *at == '/' && (at[1] == '/' || at[1] == '*');
}

static const char *without_comments(const char *text) {
  char *copy = copy_text(text_of(text));
  for (char *at = copy; *at; at++) {
    if (!starts_comment(at) && !(*at == '#' && (at == copy || at[-1] == '\n')))
      continue;
    const char *close = starts_with(at, "/*") ? strstr(at, "*/") : strchrnul(at, '\n');
    memset(at, ' ', close ? (u64)(close - at) : strlen(at));
  }
  return copy;
}

static void add_statements(StringSet *operands, const char *assembly) {
  StringList statements = split_string(without_comments(assembly), "\n;");
  EACH(statement, statements)
    add_operands(operands, *statement, *statement + strlen(*statement));
}

// A NameVisitor for GCC's string constants, which end in a NUL.
static void add_if_assembly(void *operands, Text string) {
  const char *end = string.data + strlen(string.data);
  for (const char *at = string.data, *stop; at < end; at = stop + 1) {
    stop = at + strcspn(at, "\n;");
    const char *comment = at;
    while (comment < stop && !starts_comment(comment) &&
           !(isblank((u8)*comment) && comment[1] == '@'))
      comment++;
    if (looks_like_assembly(at, comment)) {
      add_statements(operands, string.data);
      return;
    }
  }
}

StringSet list_assembly_operands(const IrModule *module) {
  StringSet operands = {0};
  if (module->compiler == COMPILER_GCC) {
    visit_gcc_function_strings(module, add_if_assembly, &operands);
    return operands;
  }
  LlvmAssembly assembly = list_llvm_assembly(module->bytes);
  StringList texts = join_lists(assembly.of_modules, assembly.of_functions);
  EACH(text, texts)
    add_statements(&operands, *text);
  return operands;
}

// Definitions in top-level assembly

static bool defines(const IrModule *module, const char *name) {
  EACH(symbol, module->symbols)
    if (symbol->kind != IR_UNDEFINED && text_is(symbol->name, name))
      return true;
  return false;
}

// Lists the words of the assembly, along with any other bytes of its section that look like words.
static StringList list_words(Bytes section) {
  char *text = enlarge(section.data, section.size, section.size + 1);
  for (u64 i = 0; i < section.size; i++)
    text[i] = isgraph((u8)text[i]) ? text[i] : ' ';
  return split_string(text, " ,;\"");
}

// In GCC's IR, the first word of a string may have the bytes of the string's length stuck to its
// front.
static bool is_directive(const char *word, const char *directive) {
  u64 size = strlen(word), tail = strlen(directive);
  return size >= tail && size <= tail + 2 && equal(word + size - tail, directive);
}

void add_symbols_defined_in(IrModule *module, Bytes assembly) {
  StringList words = list_words(assembly);
  Map labels = {0};
  for (u32 i = 0; i < words.count; i++)
    if (strchr(words.items[i], ':') || (i && (is_directive(words.items[i - 1], ".set") ||
                                              is_directive(words.items[i - 1], ".thumb_set"))))
      *map_slot(&labels, (Text){words.items[i], strcspn(words.items[i], ":")}) = 1;
  for (const char **word = words.items; word && word + 1 < words.items + words.count; word++) {
    const char *name = word[1];
    bool is_defined = map_get(&labels, text_of(name));
    if (is_directive(*word, ".symver") && word + 2 < words.items + words.count &&
        (is_defined || defines(module, name)))
      name = word[2];
    else if (!is_defined || !(is_directive(*word, ".globl") || is_directive(*word, ".global") ||
                              is_directive(*word, ".weak")))
      continue;
    if (!defines(module, name))
      PUSH(&module->symbols,
           (IrSymbol){text_of(name), .kind = IR_DEFINED, .weak = true, .is_unlisted = true});
  }
}
