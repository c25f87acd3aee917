#include "common/file_kind.h"

#include "common/attributes.h"

static const char *const source_endings[] = {
    "ml",  "mli", "mll", "mly",  "mlx",   "eliom", "re",  "rei", "c",   "h",   "cc",
    "cp",  "cpp", "cxx", "c++",  "hh",    "hpp",   "hxx", "h++", "ipp", "tpp", "tcc",
    "inl", "inc", "ixx", "cppm", "m",     "mm",    "l",   "ll",  "y",   "yy",  "rs",
    "s",   "asm", "go",  "zig",  "swift", "f",     "f90", "pyx", "cu",
};

// A name without a dot counts as its own ending.
static const char *const other_endings[] = {
    "md",         "mld",       "rst",     "txt",          "adoc",
    "org",        "tex",       "html",    "css",          "svg",
    "po",         "readme",    "license", "copying",      "changes",
    "authors",    "json",      "yaml",    "yml",          "toml",
    "xml",        "ini",       "cfg",     "conf",         "properties",
    "csv",        "tsv",       "sql",     "log",          "out",
    "expected",   "reference", "t",       "patch",        "diff",
    "lock",       "baseline",  "supp",    "env",          "pem",
    "key",        "crt",       "tf",      "sh",           "bash",
    "bat",        "ps1",       "py",      "rb",           "pl",
    "php",        "js",        "mjs",     "jsx",          "ts",
    "tsx",        "java",      "kt",      "cs",           "makefile",
    "mk",         "cmake",     "am",      "ac",           "m4",
    "configure",  "build",     "bazel",   "bzl",          "gn",
    "gni",        "nix",       "opam",    "dune-project", "dune-workspace",
    "dockerfile",
};

static bool is_among(struct str ending, const char *const endings[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (str_equal_fold(ending, str_from(endings[i])))
            return true;
    }
    return false;
}

enum file_kind file_kind_of(struct str path) {
    struct str name = str_after_last(path, '/'), ending = str_after_last(name, '.');
    if (ending.len < name.len && is_among(ending, source_endings, COUNT(source_endings)))
        return FILE_SOURCE;
    return str_starts(name, STR(".")) || is_among(ending, other_endings, COUNT(other_endings))
               ? FILE_NOT_SOURCE
               : FILE_UNKNOWN;
}
