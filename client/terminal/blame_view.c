#include "client/terminal/blame_view.h"

#include "client/terminal/words.h"
#include "common/text.h"

#include <time.h>

enum { LINES_MAX = 5, COMMIT_BYTES = 10, SUBJECT_MAX_BYTES = 50 };

struct remark {
    struct blamer *blamer;
    struct arena *arena;
    struct map places; // Those that it has.
    struct buffer *text;
};

static void add_blame(struct buffer *text, const struct blame *blame) {
    static const char *const branch_words[] = {[BRANCH_UNTOLD] = "",
                                               [BRANCH_CHANGED_IT] = ", on this branch",
                                               [BRANCH_LEFT_IT] = ", before this branch"};
    if (blame->commit.len == 0) {
        buffer_add(text, STR(" has changes that are not committed\n"));
        return;
    }
    char day[sizeof "-1234567890-MM-DD"] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){blame->time}, &parts))
        strftime(day, sizeof day, "%F", &parts);
    struct str subject = text_cut(blame->subject, SUBJECT_MAX_BYTES);
    buffer_format(text, " by %.*s, %s%s, in %.*s \"%.*s%s\"\n", STR_ARG(blame->author), day,
                  branch_words[blame->branch], STR_ARG(str_slice(blame->commit, 0, COMMIT_BYTES)),
                  STR_ARG(subject), subject.len < blame->subject.len ? "..." : "");
}

// `place` has a file and a line. `shown` is how that line starts, or has a NULL `ptr` if unknown.
static bool add_line(struct remark *remark, const json_t *place, struct str commit,
                     struct str shown) {
    struct str name =
        arena_format(remark->arena, "%s:%lld", field(place, "file"), number(place, "line"));
    if (map_get(&remark->places, name) || remark->places.entries.count == LINES_MAX)
        return true;
    const struct blame *blame =
        blame_line(remark->blamer, commit, json_get_str(place, "file"), number(place, "line"));
    // The server has replaced bytes that are not UTF-8.
    if (!blame || (shown.ptr && text_is_valid(blame->text) &&
                   !str_starts(str_trim(blame->text), str_trim(shown))))
        return false;
    map_add(remark->arena, &remark->places, name);
    buffer_add(remark->text, name);
    add_blame(remark->text, blame);
    return true;
}

// The report may be of other code than the checkout has now.
static void add_access(struct remark *remark, const json_t *report, const json_t *access) {
    const json_t *source = json_object_get(access, "source");
    size_t index = (size_t)(number(source, "line") - number(source, "first_line"));
    struct str shown = json_str(json_array_get(json_object_get(source, "lines"), index));
    if (shown.len > 0 && !add_line(remark, source, STR(""), shown) && *field(report, "commit"))
        add_line(remark, source, json_get_str(report, "commit"), shown);
}

void blame_view_list(struct arena *arena, const json_t *race, blame_place_vec *places) {
    size_t i;
    const json_t *access;
    json_array_foreach (json_object_get(json_object_get(race, "report"), "accesses"), i, access) {
        const json_t *source = json_object_get(access, "source");
        VEC_PUSH(arena, places,
                 (struct blame_place){json_get_str(source, "file"), number(source, "line")});
    }
}

void blame_view_print(struct blamer *blamer, const struct report_view *view, const json_t *race,
                      const json_t *run) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    struct remark remark = {.blamer = blamer, .arena = &arena, .text = &text};
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(view->report, "accesses"), i, item)
        add_access(&remark, view->report, item);
    bool is_modified = json_get_bool(run, "modified");
    struct str commit = json_get_str(run, "commit");
    if (commit.len > 0 && (!is_modified || str_equal(commit, blamer->context->head)))
        json_array_foreach (json_object_get(race, "sites"), i, item)
            if (!*field(item, "library"))
                add_line(&remark, item, is_modified ? STR("") : commit, (struct str){0});
    report_view_remark(view, "changed", buffer_str(&text));
}
