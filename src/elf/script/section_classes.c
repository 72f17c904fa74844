// Section classes: see section_classes.h.
#include "elf/script/section_classes.h"

// Without a limit, the copies would grow with the square of the script's size.
enum { MOST_COPIED_PATTERNS = 1 << 20 };

SectionClass *define_class(Script *script, ScriptName name) {
  SectionClass **class = MAP_ITEM(&script->class_numbers, &script->classes, text_of(name.name));
  if (*class)
    script_error(name.where, "section class %s is defined twice", name.name);
  *class = NEW(SectionClass);
  (*class)->name = name;
  return *class;
}

static InputRule *copy_for(const InputRule *reference, const InputRule *rule) {
  InputRule copy = *rule;
  copy.original = rule;
  copy.keep |= reference->keep;
  copy.needed_flags |= reference->needed_flags;
  copy.forbidden_flags |= reference->forbidden_flags;
  return NEW_COPY(copy);
}

InputRules expand_class(Script *script, const InputRule *reference, ScriptLocation where) {
  u32 number = map_get(&script->class_numbers, text_of(reference->class_name));
  if (!number)
    script_error(where, "no section class %s is defined before this", reference->class_name);
  SectionClass *class = script->classes.items[number - 1];
  class->is_referenced = true;
  InputRules copies = {0};
  EACH(rule, class->rules) {
    script->copied_patterns += (*rule)->patterns.count;
    if (script->copied_patterns > MOST_COPIED_PATTERNS)
      script_error(where, "references to section classes may stand for at most %d patterns",
                   MOST_COPIED_PATTERNS);
    InputRule *copy = copy_for(reference, *rule);
    // No section has a flag that one of the two needs and the other forbids.
    if (copy->needed_flags & copy->forbidden_flags)
      continue;
    PUSH(&copies, copy);
    PUSH(&class->copies, copy);
  }
  return copies;
}

void check_classes(const Script *script) {
  EACH(class, script->classes)
    if (!(*class)->is_referenced)
      script_error((*class)->name.where, "no output section refers to section class %s",
                   (*class)->name.name);
}
