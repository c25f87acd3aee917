// `racebook symbolize`: text in, and the same text out with readable names, files and lines.
#pragma once

// argv[0] is the command's name. Returns the exit status.
int symbolize_main(int argc, char **argv);
