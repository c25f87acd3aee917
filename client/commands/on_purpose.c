#include "client/commands/on_purpose.h"

#include "client/terminal/words.h"
#include "client/upload/conversation.h"
#include "common/file.h"
#include "common/shell.h"

#include <fcntl.h>

// Only a server can read a baseline file. An older one names no rules, and has none.
static bool fetch_rules(struct on_purpose *on_purpose, struct error *err) {
    struct session *session = on_purpose->session;
    const struct run *run = on_purpose->capture->run;
    SCOPED(run_release)
    struct run only_baseline = {.envelope = json_pack("{s:i}", "format", 1),
                                .snapshot = run->snapshot,
                                .baseline_name = run->baseline_name,
                                .baseline = run->baseline};
    SCOPED(json_release)
    json_t *answer =
        conversation_hold(session, &only_baseline, (struct last_request){.route = "preview"}, err);
    size_t i;
    const json_t *name;
    json_array_foreach (json_object_get(answer, "in_test"), i, name)
        VEC_PUSH(&session->arena, &on_purpose->in_test_rules,
                 arena_copy(&session->arena, json_str(name)));
    return answer;
}

// Their output has been seen once.
static void run_quietly(struct on_purpose *on_purpose, struct round *round, struct str program,
                        struct str command) {
    struct diagnosis diagnosis = capture_diagnosis(on_purpose->capture);
    SCOPED(buffer_release) struct buffer script = {0};
    shell_add_option(&script, "cd", on_purpose->session->context.home);
    buffer_format(&script, " && %s", command.ptr);
    SCOPED(fd_release) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    struct round more;
    struct error err;
    if (!capture_more(on_purpose->capture, (char *[]){"sh", "-c", script.ptr, NULL}, nowhere, &more,
                      &err)) {
        diagnosis_problem(&diagnosis, "Could not run cases of %s again: %s", program.ptr, err.text);
        round->has_problems = true;
        return;
    }
    round->is_interrupted |= more.is_interrupted;
    round->has_problems |= more.has_problems;
    round->has_dumps |= more.has_dumps;
    round->report_count += more.report_count;
    round->log_bytes += more.log_bytes;
    if (more.status != 0 && !more.is_interrupted)
        diagnosis_warning(&diagnosis,
                          "Cases of %s failed with status %d when they ran again by themselves, so "
                          "a race in them may have stayed hidden: %s",
                          program.ptr, more.status, command.ptr);
}

static void run_sequence(struct on_purpose *on_purpose, struct round *round,
                         const struct case_sequence *sequence) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct later_cases later = later_cases_find(&scratch, sequence, &on_purpose->in_test_rules);
    struct str program = sequence->origin.process->program.name;
    struct diagnosis diagnosis = capture_diagnosis(on_purpose->capture);
    if (later.count > 0 && later.commands.count == 0)
        diagnosis_warning(&diagnosis,
                          "\"%s\" of %s races on purpose, and ThreadSanitizer reports a race once "
                          "in a process, so it may hide the same race in a later case. racebook "
                          "cannot run those without it: put it last, or in a program of its own.",
                          later.excused.ptr, program.ptr);
    else if (later.count > 0)
        terminal_print(&on_purpose->session->log, STYLE_FAINT,
                       "racebook: running %zu case%s of %s again without \"%s\", which could hide "
                       "their races\n",
                       later.count, plural((long long)later.count), program.ptr, later.excused.ptr);
    VEC_EACH (command, &later.commands)
        if (!round->is_interrupted)
            run_quietly(on_purpose, round, program, *command);
}

void on_purpose_run_later_cases(struct on_purpose *on_purpose, struct round *round) {
    // What runs now starts a list of its own.
    SCOPED(case_sequences_release) struct case_sequences sequences = on_purpose->capture->sequences;
    on_purpose->capture->sequences = (struct case_sequences){0};
    if (sequences.all.count == 0 || round->is_interrupted)
        return;
    struct error err;
    if (!on_purpose->has_asked_for_rules && !fetch_rules(on_purpose, &err)) {
        struct diagnosis diagnosis = capture_diagnosis(on_purpose->capture);
        diagnosis_warning(&diagnosis,
                          "The server could not say which cases race on purpose. If one does, it "
                          "may have hidden the same race in a later case.");
    }
    on_purpose->has_asked_for_rules = true;
    VEC_EACH (sequence, &sequences.all)
        run_sequence(on_purpose, round, sequence);
    case_sequences_release(&on_purpose->capture->sequences);
}
