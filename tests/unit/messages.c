// GCC's note about the disabled pass is removed wherever a pipe divides the compiler's output.
#include "lto/jobs/messages.h"

#include "check.h"

int main(void) {
  Bytes all = bytes_of("lto1: note: disable pass ipa-cdtor\n"
                       "a.c:1: warning: first\n"
                       "{\"runs\": [{\"results\": [\n"
                       "  {\"message\": {\"text\": \"disable pass ipa-cdtor\"}},\n"
                       "  {\"message\": {\"text\": \"second\"}}]}]}\n"
                       "b.c:1: warning: third\n");
  Bytes expected = bytes_of("a.c:1: warning: first\n"
                            "{\"runs\": [{\"results\": [{\"message\": {\"text\": \"second\"}}]}]}\n"
                            "b.c:1: warning: third\n");
  for (u64 arrived = 0; arrived <= all.size; arrived++) {
    u64 whole = size_of_whole_messages((Bytes){all.data, arrived});
    Bytes first = without_cdtor_note((Bytes){all.data, whole});
    Bytes rest = without_cdtor_note((Bytes){all.data + whole, all.size - whole});
    CHECK(first.size + rest.size == expected.size);
    CHECK(!first.size || memcmp(first.data, expected.data, first.size) == 0);
    CHECK(!rest.size || memcmp(rest.data, expected.data + first.size, rest.size) == 0);
  }
  CHECK(size_of_whole_messages(all) == all.size);
}
