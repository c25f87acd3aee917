// The page runs the very modules that the server serves. Each becomes a data: address in an import
// map, and the policy admits only the elements that carry the page's nonce, and what they import.
#include "server/export/html.h"

#include "common/digest.h"
#include "common/path.h"
#include "server/export/web_files.h"

// A module at a data: address cannot import by a relative path, so each goes by a bare name.
#define MODULE_PREFIX "racebook/"

// Escapes whatever could end a data: address, or the JSON text, attribute or element around it.
static void add_percent_encoded(struct buffer *out, struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c < ' ' || c > '~' || str_contains(STR("\"#%&<>?\\"), str_slice(text, i, i + 1)))
            buffer_format(out, "%%%02X", c);
        else
            buffer_add_char(out, (char)c);
    }
}

// Appends the module with each `from "./x.js"` and `from "../x.js"` turned into a bare name.
static void add_module_source(struct buffer *out, const struct embedded_file *module) {
    const struct str import = STR(" from \".");
    struct str rest = embedded_str(module);
    for (size_t at; (at = str_find(rest, import)) != STR_NOWHERE;) {
        size_t path_start = at + import.len - 1;
        add_percent_encoded(out, str_slice(rest, 0, path_start));
        rest = str_slice(rest, path_start, rest.len);
        struct str folder = path_parent(str_from(module->name));
        str_eat(&rest, STR("./"));
        while (str_eat(&rest, STR("../")))
            folder = path_parent(folder);
        buffer_format(out, MODULE_PREFIX "%.*s/", STR_ARG(folder));
    }
    add_percent_encoded(out, rest);
}

static void add_import_map(struct buffer *out, const char *nonce) {
    buffer_format(out, "<script type=\"importmap\" nonce=\"%s\">{\"imports\": {", nonce);
    const char *separator = "";
    for (const struct embedded_file *file = web_files; file->name; file++) {
        if (!str_ends(str_from(file->name), STR(".js")))
            continue;
        buffer_format(out, "%s\n\"" MODULE_PREFIX "%s\": \"data:text/javascript,", separator,
                      file->name);
        add_module_source(out, file);
        buffer_add_char(out, '"');
        separator = ",";
    }
    buffer_add(out, STR("\n}}</script>\n"));
}

static void add_styles_and_icon(struct buffer *out, const char *nonce) {
    for (const struct embedded_file *file = web_files; file->name; file++) {
        struct str name = str_from(file->name);
        if (str_ends(name, STR(".css"))) {
            buffer_format(out, "<style nonce=\"%s\">\n%s</style>\n", nonce, file->start);
        } else if (str_equal(name, STR("icon.svg"))) {
            buffer_add(out, STR("<link rel=\"icon\" href=\"data:image/svg+xml,"));
            add_percent_encoded(out, embedded_str(file));
            buffer_add(out, STR("\">\n"));
        }
    }
}

// Only "<" can end or upset a script element, and JSON holds it only in texts, where it may be
// escaped.
static void add_snapshot(struct buffer *out, struct str json) {
    buffer_add(out, STR("<script type=\"application/json\" id=\"snapshot\">"));
    for (size_t i = 0; i < json.len; i++) {
        if (json.ptr[i] == '<')
            buffer_add(out, STR("\\u003c"));
        else
            buffer_add_char(out, json.ptr[i]);
    }
    buffer_add(out, STR("</script>\n"));
}

void export_html(struct buffer *out, const json_t *documents, struct str start_route) {
    SCOPED(json_release) json_t *start = json_text(start_route);
    SCOPED(buffer_release) struct buffer snapshot = {0};
    buffer_add(&snapshot, STR("{\"documents\":"));
    json_write(&snapshot, documents);
    buffer_format(&snapshot, ",\"start\":");
    json_write(&snapshot, start);
    buffer_add_char(&snapshot, '}');

    // No text in the documents can hold their own hash, and the same run gives the same file.
    struct digest nonce = digest_of(buffer_str(&snapshot));
    buffer_format(out,
                  "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "script-src 'nonce-%s'; style-src 'nonce-%s'; img-src data:; base-uri 'none'; "
                  "form-action 'none'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta name=\"referrer\" content=\"no-referrer\">\n<title>racebook</title>\n",
                  nonce.hex, nonce.hex);
    add_styles_and_icon(out, nonce.hex);
    add_snapshot(out, buffer_str(&snapshot));
    add_import_map(out, nonce.hex);
    buffer_format(out,
                  "<script type=\"module\" nonce=\"%s\">import \"" MODULE_PREFIX
                  "js/main.js\";"
                  "</script>\n</head>\n<body>\n<p class=\"unstarted\">This page needs JavaScript. "
                  "If your CI's viewer blocks scripts, download the file and open it.</p>\n"
                  "</body>\n</html>\n",
                  nonce.hex);
}
