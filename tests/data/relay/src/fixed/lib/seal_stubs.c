#define CAML_NAME_SPACE
#include <caml/mlvalues.h>

/* Every input since the start. */
static unsigned long digest;

static unsigned long absorb(unsigned long input)
{
  digest = digest * 31 + input;
  return input;
}

value relay_checksum_fold(value input)
{
  return Val_long(absorb(Long_val(input)));
}
