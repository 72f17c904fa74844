// The form in which the compilers' remarks are kept.
#include "lto/remarks.h"

#include "base/reader.h"

const char *without_suffixes(Text name) {
  static const char *const suffixes[] = {".llvm.", ".lto_priv.", ".constprop.",   ".isra.",
                                         ".part.", ".cold",      ".specialized.", ".localalias"};
  char *text = copy_text(name);
  for (u32 i = 0; i < COUNT_OF(suffixes); i++)
    if (strstr(text, suffixes[i]))
      *strstr(text, suffixes[i]) = '\0';
  return text;
}

const char *original_name(Text name) {
  char *text = copy_text(text_of(without_suffixes(name)));
  char *dot = strrchr(text, '.');
  if (dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
    *dot = '\0';
  return text;
}

void add_remark(Buffer *remarks, Remark remark) {
  const char *parts[] = {remark.subject, remark.other, remark.refusal, remark.file};
  PUSH(remarks, remark.kind);
  for (u32 i = 0; i < COUNT_OF(parts); i++)
    append(remarks, parts[i], strlen(parts[i]) + 1);
}

Remarks list_remarks(Bytes remarks) {
  Remarks list = {0};
  for (Reader reader = {.rest = remarks}; reader.rest.size;) {
    Remark remark = {.kind = read_fixed(&reader, 1)};
    remark.subject = read_string(&reader);
    remark.other = read_string(&reader);
    remark.refusal = read_string(&reader);
    remark.file = read_string(&reader);
    PUSH(&list, remark);
  }
  return list;
}
