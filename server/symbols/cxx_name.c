#include "server/symbols/cxx_name.h"

#include "common/buffer.h"

#include <ctype.h>
#include <string.h>

struct scan {
    struct str rest;
    struct buffer qualified;
    size_t bare_at;   // Where the last identifier starts in `qualified`.
    size_t outer_len; // Of the outermost function's name, if another is declared inside it.
    bool is_local;    // Declared inside a function.
};

static bool is_identifier_char(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '~' || c == '.' || (c & 0x80);
}

static struct str take(struct str *rest, size_t len) {
    struct str taken = str_slice(*rest, 0, len);
    *rest = str_slice(*rest, len, rest->len);
    return taken;
}

// Drops the bracket that starts `*rest`, up to its partner. Inside round brackets, angle brackets
// may be comparisons.
static void skip_brackets(struct str *rest) {
    size_t depth = 0;
    size_t angles = 0;
    do {
        char c = take(rest, 1).ptr[0];
        if (c == '(' || c == '[' || c == '{')
            depth++;
        else if (depth > 0 && (c == ')' || c == ']' || c == '}'))
            depth--;
        else if (depth == 0 && c == '<')
            angles++;
        else if (depth == 0 && c == '>')
            angles--;
    } while (rest->len > 0 && depth + angles > 0);
}

// " bool", " new[]" or " std::vector<int> const&", without template arguments.
static void scan_operator_words(struct scan *scan) {
    struct str *rest = &scan->rest;
    while (rest->len > 0 && rest->ptr[0] != '(') {
        // gcc's debug information spells "new[]" with a space.
        if (str_starts(*rest, STR(" []")) || str_starts(*rest, STR(" (")) ||
            str_starts(*rest, STR(" <")))
            take(rest, 1);
        else if (rest->ptr[0] == '<' || str_starts(*rest, STR("[abi:")))
            skip_brackets(rest);
        else
            buffer_add(&scan->qualified, take(rest, 1));
    }
}

// What follows the word "operator": a sign, or words such as " new[]" and " bool".
static void scan_operator(struct scan *scan) {
    static const char *const signs[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "->",
                                        "<<", ">>", "&&",  "||",  "++",  "--",  "\"\""};
    struct str *rest = &scan->rest;
    if (str_starts(*rest, STR(" "))) {
        scan_operator_words(scan);
        return;
    }
    size_t len = 0;
    for (size_t i = 0; i < COUNT(signs) && len == 0; i++)
        len = str_starts(*rest, str_from(signs[i])) ? strlen(signs[i]) : 0;
    if (len == 0)
        len = rest->len > 1 && rest->ptr[1] == '=' ? 2 : 1;
    buffer_add(&scan->qualified, take(rest, len));
    if (str_starts(*rest, STR(" <")) || str_starts(*rest, STR(" _")))
        take(rest, 1);
}

static void scan_identifier(struct scan *scan) {
    size_t len = 1;
    while (len < scan->rest.len && is_identifier_char(scan->rest.ptr[len]) &&
           scan->rest.ptr[len] != '~')
        len++;
    struct str identifier = take(&scan->rest, len);
    scan->bare_at = scan->qualified.len;
    buffer_add(&scan->qualified, identifier);
    if (str_equal(identifier, STR("operator")))
        scan_operator(scan);
    else if (str_equal(identifier, STR("decltype")) && str_starts(scan->rest, STR("(")))
        skip_brackets(&scan->rest);
}

// True if the name goes on: these were the parameters of an enclosing function.
static bool skip_parameters(struct str *rest) {
    skip_brackets(rest);
    while (str_eat(rest, STR(" const")) || str_eat(rest, STR(" volatile")) ||
           str_eat(rest, STR(" &&")) || str_eat(rest, STR(" &")))
        continue;
    return str_starts(*rest, STR("::"));
}

static void scan_name(struct scan *scan) {
    struct str *rest = &scan->rest;
    while (rest->len > 0) {
        char c = rest->ptr[0];
        if (is_identifier_char(c)) {
            scan_identifier(scan);
        } else if (str_eat(rest, STR("(*")) || str_eat(rest, STR(" "))) {
            // All so far was the return type.
            buffer_release(&scan->qualified);
            scan->bare_at = scan->outer_len = 0;
        } else if (c == '(' && scan->qualified.len > 0 && !str_starts(*rest, STR("(anonymous"))) {
            if (!skip_parameters(rest))
                return;
            scan->outer_len = scan->outer_len > 0 ? scan->outer_len : scan->qualified.len;
            scan->is_local = true;
        } else if (c == '(' || c == '<' || c == '[' || c == '{') {
            skip_brackets(rest);
        } else if (str_eat(rest, STR("::"))) {
            buffer_add(&scan->qualified, STR("::"));
        } else {
            take(rest, 1);
        }
    }
}

static bool mentions_lambda(struct str text) {
    return str_contains(text, STR("{lambda")) || str_contains(text, STR("'lambda")) ||
           str_contains(text, STR("<lambda")) || str_contains(text, STR("$_"));
}

struct name cxx_name_parse(struct arena *arena, struct str text) {
    struct name name = {.text = text, .stable = text, .bare = text};
    bool is_objective_c = str_starts(text, STR("-[")) || str_starts(text, STR("+["));
    bool is_swift = str_contains(text, STR(" -> ")) || str_contains(text, STR(" in "));
    if (is_objective_c || is_swift)
        return name;
    struct scan scan = {.rest = text};
    scan_name(&scan);
    struct str qualified = arena_copy(arena, buffer_str(&scan.qualified));
    buffer_release(&scan.qualified);
    if (qualified.len == 0)
        return name;
    name.bare = str_slice(qualified, scan.bare_at, qualified.len);
    name.scope = str_slice(qualified, 0, scan.bare_at > 0 ? str_find(qualified, STR("::")) : 0);
    // gcc prints only the identifier of a function that other files cannot call.
    bool is_internal = scan.is_local || str_starts(qualified, STR("main::")) ||
                       mentions_lambda(text) || str_contains(text, STR("(anonymous namespace)"));
    name.stable = is_internal ? name.bare : qualified;
    name.is_closure = str_equal(name.stable, STR("operator()"));
    // `main` and C's functions have no parameters in a symbol.
    size_t outer_len = scan.outer_len > 0 ? scan.outer_len : str_find(qualified, STR("::$_"));
    struct str outer = str_starts(qualified, STR("main::")) ? STR("main")
                       : outer_len != STR_NOWHERE           ? str_slice(qualified, 0, outer_len)
                                                            : STR("");
    str_eat(&outer, STR("::"));
    if (name.is_closure && outer.len > 0)
        name.lambda = arena_format(arena, "%.*s" LAMBDA_ENDING, STR_ARG(outer));
    return name;
}
