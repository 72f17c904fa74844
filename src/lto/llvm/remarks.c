// After a place in the source, a remark reads
//
//   'f' inlined into 'g' with (cost=5, threshold=225) at callsite ...
//   'f' not inlined into 'g' because too costly to inline (cost=900, threshold=225)
#include "lto/remarks.h"

static const char *after(const char *text, const char *mark) {
  const char *found = strstr(text, mark);
  return found ? found + strlen(mark) : NULL;
}

static const char *up_to(const char *text, const char *marks) {
  return copy_text((Text){text, strcspn(text, marks)});
}

static const char *refusal_in(const char *line) {
  const char *detail = after(line, "(cost=never): "), *reason = after(line, " because ");
  reason = reason ? reason : after(line, "': ");
  if (detail || !reason)
    return detail ? detail : "it gave no reason";
  return strstr(reason, " (cost") ? copy_text((Text){reason, strstr(reason, " (cost") - reason})
                                  : reason;
}

// Returns whether the line is a remark.
static bool read_line(Buffer *remarks, const char *line) {
  line = strstr(line, " [-Rpass") ? copy_text((Text){line, strstr(line, " [-Rpass") - line}) : line;
  const char *callee = after(line, ": '"),
             *caller = callee ? after(callee, " inlined into '") : NULL;
  bool is_refusal = caller && strstr(callee, "not inlined into");
  if (caller)
    add_remark(remarks, (Remark){is_refusal ? REMARK_REFUSED : REMARK_INLINED, up_to(callee, "'"),
                                 up_to(caller, "'"), is_refusal ? refusal_in(caller) : "", ""});
  return caller || strstr(line, "remark: ") || strstr(line, "Not inlining.") ||
         strstr(line, "note: could not determine the original source location");
}

Bytes sift_llvm_remarks(Buffer *remarks, Bytes messages) {
  Buffer others = {0};
  for (const u8 *at = messages.data, *end = at + messages.size, *next; at < end; at = next) {
    const u8 *newline = memchr(at, '\n', end - at);
    next = newline ? newline + 1 : end;
    if (!read_line(remarks, copy_text((Text){(const char *)at, (newline ? newline : end) - at})))
      append(&others, at, next - at);
  }
  return bytes_in(others);
}
