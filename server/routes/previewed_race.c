#include "server/routes/previewed_race.h"

#include "common/json_fields.h"
#include "common/label.h"
#include "common/limits.h"
#include "server/browse/races.h"
#include "server/documents/run.h"
#include "server/ingest/ingest.h"
#include "server/routes/body_fields.h"
#include "server/routes/reading.h"

struct wanted {
    struct request *request;
    struct str id;
    json_t *preview;
};

static void add_race(void *state, struct db *db, int64_t run) {
    const struct wanted *wanted = state;
    struct request *request = wanted->request;
    id_vec rows = browse_races_named(db, request->arena, request->project, wanted->id);
    struct run_reader *reader = run_reader_create(request_view(request, db), run);
    for (size_t i = 0; rows.count == 1 && i < run_race_count(reader); i++) {
        if (run_race_row(reader, i) != rows.items[0])
            continue;
        SCOPED(json_release) json_t *race = run_race_document(reader, i, REPORT_BRIEF);
        json_t *report = json_object_get(race, "report");
        // The run is not kept, so its id would lead to a later one.
        if (json_is_object(report))
            JSON_SET(report, {"run", json_null()});
        JSON_SET(wanted->preview,
                 {"race", JSON_OBJECT_OF({"report", json_incref(report)},
                                         {"tests", json_incref(json_object_get(race, "tests"))})});
    }
}

bool preview_add_race(struct request *request, struct upload *upload, json_t *preview,
                      struct error *err) {
    struct wanted wanted = {.request = request, .preview = preview};
    if (!body_text(request, "race", LABEL_MAX_BYTES, &wanted.id, err))
        return false;
    size_t i;
    const json_t *id;
    json_array_foreach (json_object_get(preview, "races"), i, id)
        if (str_equal(json_str(id), wanted.id))
            return ingest_dry_run(request->engine, upload, (struct dry_run){add_race, &wanted},
                                  err);
    return true;
}
