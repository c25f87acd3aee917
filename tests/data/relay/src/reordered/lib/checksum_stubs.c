#include <caml/mlvalues.h>

/* Every word since the start. */
static unsigned long digest;

static unsigned long absorb(unsigned long word)
{
  digest = digest * 31 + word;
  return word;
}

value relay_checksum_fold(value word)
{
  return Val_long(absorb(Long_val(word)));
}
