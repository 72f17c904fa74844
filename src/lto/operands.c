// Reads just enough of any processor's assembly to tell its operands from the rest.
//
// A statement is some labels, a mnemonic or a directive, and operands. In GCC's IR assembly looks
// like any other string, and is told from a message by its registers or its mnemonic.
#include "base/glob.h"
#include "lto/mentions.h"

#include <ctype.h>

static bool is_in_word(char c) { return isalnum((u8)c) || c == '_' || c == '.' || c & 0x80; }

// Moves `at` past the next word, which is empty if there is none.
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

// `%0`, `%k1`, `%[name]` or `%%rip`; `%rip` where there are no operands; or RISC-V's `%hi(`. None
// of these is a conversion of printf's.
static bool has_percent_operand(const char *at, const char *end) {
  for (; (at = memchr(at, '%', end - at)) && end - at > 1; at++) {
    const char *after = at + 1;
    Text word = is_in_word(*after) ? next_word(&after, end) : (Text){after, 0};
    if (word.size ? (word.size <= 3 && isdigit((u8)after[-1])) ||
                        (word.size > 1 && (*word.data == 'r' || (after < end && *after == '('))) ||
                        (word.size == 3 && *word.data == 'e')
                  : end - at > 2 && (*after == '%' || *after == '[') && isalpha((u8)after[1]))
      return true;
  }
  return false;
}

static bool is_register(Text word) {
  return word.size <= 4 &&
         matches_one_of(copy_text(word), "[a-z][0-9] [a-z][1-3][0-9] r[0-9]*[dwb] "
                                         "[re][a-d]x [re][sd]i [re][sbi]p ?mm[0-9] sp ra gp tp lr");
}

// Those that may have a name as their only operand: jumps, data, and x86's that work on memory.
static bool takes_name_alone(Text mnemonic) {
  return mnemonic.size <= 11 &&
         matches_one_of(copy_text(mnemonic),
                        ".?* call call[lq] j j? j?? jmp[lq] jn?? b bl b.?? tail push push[wlq] pop "
                        "pop[wlq] inc* dec dec[bwlq] neg neg[bwlq] not[bwlq] mul? imul? div? idiv? "
                        "set?? set? [ls][gil]dt* ??mxcsr fld* fild* fst* fist* fnst* fx* prefetch* "
                        "clflush* lock");
}

static bool looks_like_assembly(const char *at, const char *end) {
  if (has_percent_operand(at, end))
    return true;
  bool has_list = memchr(at, ',', end - at) || memchr(at, '[', end - at);
  Text mnemonic = read_mnemonic(&at, end);
  u32 count = 0;
  for (Text word; (word = next_word(&at, end)).size; count++)
    if (has_list && is_register(word))
      return true;
  return count && (count <= 2 || *mnemonic.data == '.') && takes_name_alone(mnemonic);
}

static void add_operands(StringSet *operands, const char *at, const char *end) {
  read_mnemonic(&at, end);
  for (Text word; (word = next_word(&at, end)).size;)
    if (!isdigit((u8)*word.data) && word.data[-1] != '%' && word.data[-1] != '\\')
      add_to_set(operands, copy_text(word));
}

// The text ends in a NUL.
static void add_statements(StringSet *operands, Text text, bool is_assembly) {
  const char *end = text.data + strlen(text.data);
  for (const char *at = text.data, *stop; !is_assembly && at < end; at = stop + 1) {
    stop = at + strcspn(at, "\n;");
    is_assembly = looks_like_assembly(at, stop);
  }
  for (const char *at = text.data, *stop; is_assembly && at < end; at = stop + 1) {
    stop = at + strcspn(at, "\n;");
    add_operands(operands, at, stop);
  }
}

static void add_if_assembly(void *operands, Text string) {
  add_statements(operands, string, false);
}

StringSet list_assembly_operands(const IrModule *module) {
  StringSet operands = {0};
  if (module->compiler == COMPILER_GCC) {
    visit_gcc_function_strings(module, add_if_assembly, &operands);
    return operands;
  }
  StringList texts = list_llvm_assembly(module);
  EACH(text, texts)
    add_statements(&operands, text_of(*text), true);
  return operands;
}
