// The form in which they are kept.
#include "lto/remarks.h"

#include "base/reader.h"

const char *original_name(Text name) {
  static const char *const suffixes[] = {".llvm.", ".lto_priv.", ".constprop.",   ".isra.",
                                         ".part.", ".cold",      ".specialized.", ".localalias"};
  char *text = copy_text(name);
  for (u32 i = 0; i < COUNT_OF(suffixes); i++)
    if (strstr(text, suffixes[i]))
      *strstr(text, suffixes[i]) = '\0';
  char *dot = strrchr(text, '.');
  if (dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
    *dot = '\0';
  return text;
}

void add_remark(Buffer *remarks, Remark remark) {
  const char *parts[] = {original_name(text_of(remark.callee)),
                         original_name(text_of(remark.caller)), remark.refusal};
  for (u32 i = 0; i < COUNT_OF(parts); i++)
    append(remarks, parts[i], strlen(parts[i]) + 1);
}

Remarks list_remarks(Bytes remarks) {
  Remarks list = {0};
  for (Reader reader = {.rest = remarks}; reader.rest.size;) {
    const char *callee = read_string(&reader), *caller = read_string(&reader);
    PUSH(&list, (Remark){callee, caller, read_string(&reader)});
  }
  return list;
}
