#include "server/source/lexer.h"

#include "server/source/words.h"

#include <ctype.h>
#include <string.h>

static const char ocaml_keywords[] =
    "and as assert begin class do done downto else end exception external for fun function functor "
    "if in include initializer lazy let match method module mutable new object of open rec sig "
    "struct then to try type val when while with mod land lor lxor lsl lsr asr true false _";

static const char c_keywords[] =
    "auto break case catch class const continue default delete do else enum extern for goto if "
    "inline namespace new operator private protected public return sizeof static struct switch "
    "template this throw try typedef union using virtual void volatile while true false";

enum { QUOTE_NAME_MAX_BYTES = 32 };

// 0 past the end.
static int peek(const struct lexer *lexer, size_t ahead) {
    return lexer->at + ahead < lexer->text.len ? (unsigned char)lexer->text.ptr[lexer->at + ahead]
                                               : 0;
}

static bool at_end(const struct lexer *lexer) {
    return lexer->at >= lexer->text.len;
}

static struct str rest(const struct lexer *lexer) {
    return str_slice(lexer->text, lexer->at, lexer->text.len);
}

static void advance(struct lexer *lexer, size_t bytes) {
    for (; bytes > 0 && !at_end(lexer); bytes--)
        lexer->newlines += lexer->text.ptr[lexer->at++] == '\n';
}

static void skip_past(struct lexer *lexer, struct str closing) {
    size_t found = str_find(rest(lexer), closing);
    advance(lexer, found == STR_NOWHERE ? SIZE_MAX : found + closing.len);
}

static bool is_word_char(int c) {
    return isalnum(c) || c == '_' || c >= 0x80;
}

static bool is_one_of(const char *chars, int c) {
    return c != 0 && strchr(chars, c);
}

static void skip_string(struct lexer *lexer) {
    advance(lexer, 1);
    // C's strings end with their line, so a stray quote costs one line and not the file.
    while (!at_end(lexer) && peek(lexer, 0) != '"' && (lexer->is_ocaml || peek(lexer, 0) != '\n'))
        advance(lexer, peek(lexer, 0) == '\\' ? 2 : 1);
    advance(lexer, 1);
}

// OCaml's {name|...|name}.
static bool skip_quoted(struct lexer *lexer) {
    char closing[QUOTE_NAME_MAX_BYTES + 2] = "|";
    size_t len = 1;
    for (; len <= QUOTE_NAME_MAX_BYTES && (islower(peek(lexer, len)) || peek(lexer, len) == '_');
         len++)
        closing[len] = (char)peek(lexer, len);
    if (peek(lexer, len) != '|')
        return false;
    closing[len] = '}';
    advance(lexer, len + 1);
    skip_past(lexer, (struct str){closing, len + 1});
    return true;
}

// A string or a character. A lone apostrophe starts a type variable or a lifetime.
static bool skip_literal(struct lexer *lexer) {
    int c = peek(lexer, 0);
    if (c == '"') {
        skip_string(lexer);
        return true;
    }
    if (c == '{')
        return lexer->is_ocaml && skip_quoted(lexer);
    if (c != '\'')
        return false;
    size_t last = peek(lexer, 1) == '\\' ? 6 : 2;
    for (size_t end = peek(lexer, 1) == '\\' ? 3 : 2; end <= last; end++) {
        if (peek(lexer, end) == '\'') {
            advance(lexer, end + 1);
            return true;
        }
    }
    return false;
}

static void skip_ocaml_comment(struct lexer *lexer) {
    size_t depth = 0;
    do {
        if (peek(lexer, 0) == '(' && peek(lexer, 1) == '*') {
            depth++;
            advance(lexer, 2);
        } else if (peek(lexer, 0) == '*' && peek(lexer, 1) == ')') {
            depth--;
            advance(lexer, 2);
        } else if (!skip_literal(lexer)) {
            advance(lexer, 1);
        }
    } while (depth > 0 && !at_end(lexer));
}

static bool skip_comment(struct lexer *lexer) {
    if (peek(lexer, 0) != (lexer->is_ocaml ? '(' : '/'))
        return false;
    if (peek(lexer, 1) == '*' && lexer->is_ocaml) {
        skip_ocaml_comment(lexer);
    } else if (peek(lexer, 1) == '*') {
        advance(lexer, 2);
        skip_past(lexer, STR("*/"));
    } else if (peek(lexer, 1) == '/' && !lexer->is_ocaml) {
        skip_past(lexer, STR("\n"));
    } else {
        return false;
    }
    return true;
}

static size_t operator_len(const struct lexer *lexer) {
    static const char ocaml_operator[] = "!$%&*+-./<=>?@^|~";
    struct str two = str_slice(rest(lexer), 0, 2);
    if (!lexer->is_ocaml)
        return words_have("-> :: ++ -- += -= *= /= |= &= ^= == != <= >= && || <<", two) ? 2 : 1;
    if (words_have(":= :: ;;", two))
        return 2;
    size_t len = 0;
    while (is_one_of(ocaml_operator, peek(lexer, len)))
        len++;
    return len > 0 ? len : 1;
}

bool lexer_next(struct lexer *lexer, struct str *token, uint32_t *line) {
    if (lexer->at == 0 && str_starts(lexer->text, STR(BYTE_ORDER_MARK)))
        advance(lexer, 3);
    while (!at_end(lexer) && (peek(lexer, 0) <= ' ' || skip_comment(lexer))) {
        while (!at_end(lexer) && peek(lexer, 0) <= ' ')
            advance(lexer, 1);
    }
    if (at_end(lexer))
        return false;
    size_t start = lexer->at;
    *line = lexer->newlines + 1;
    if (is_word_char(peek(lexer, 0))) {
        while (is_word_char(peek(lexer, 0)) || (lexer->is_ocaml && peek(lexer, 0) == '\''))
            lexer->at++;
    } else if (!skip_literal(lexer)) {
        lexer->at += operator_len(lexer);
    }
    *token = str_slice(lexer->text, start, lexer->at);
    return true;
}

static bool is_keyword(bool is_ocaml, struct str token) {
    return words_have(is_ocaml ? ocaml_keywords : c_keywords, token);
}

bool lexer_is_name(bool is_ocaml, struct str token) {
    int first = token.len > 0 ? (unsigned char)token.ptr[0] : 0;
    return (isalpha(first) || first == '_') && !is_keyword(is_ocaml, token);
}
