racebook_module(capture . common)
