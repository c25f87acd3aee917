#include "client/capture/later_cases.h"

#include "common/test_name.h"

// A command's words are one argument of the shell, which the kernel limits to 128 KiB.
enum { CASES_A_COMMAND = 200 };

void case_sequences_release(struct case_sequences *sequences) {
    arena_release(&sequences->arena);
    *sequences = (struct case_sequences){0};
}

static str_vec copy_texts(struct arena *arena, const str_vec *texts) {
    str_vec copy = {0};
    VEC_EACH (text, texts)
        VEC_PUSH(arena, &copy, arena_copy(arena, *text));
    return copy;
}

static struct test copy_test(struct arena *arena, const struct test *test) {
    struct test copy = {.told_by = test->told_by,
                        .seed = arena_copy(arena, test->seed),
                        .seed_told_by = test->seed_told_by};
    VEC_EACH (each, &test->cases)
        test_add_case(arena, &copy, *each);
    return copy;
}

// With all that a command is made of.
static struct test_origin copy_origin(struct arena *arena, const struct test_origin *origin) {
    struct process *process = ARENA_NEW(arena, struct process, 1);
    process->working_folder = arena_copy(arena, origin->process->working_folder);
    process->executable = arena_copy(arena, origin->process->executable);
    process->program.name = arena_copy(arena, origin->process->program.name);
    process->program.file = arena_copy(arena, origin->process->program.file);
    struct launch *launch = ARENA_NEW(arena, struct launch, 1);
    launch->input = arena_copy(arena, origin->launch->input);
    launch->arguments = copy_texts(arena, &origin->launch->arguments);
    launch->variables = copy_texts(arena, &origin->launch->variables);
    return (struct test_origin){
        .root = arena_copy(arena, origin->root),
        .run_command = origin->run_command,
        .process = process,
        .launch = launch,
        .runner = {copy_test(arena, &origin->runner.test),
                   arena_copy(arena, origin->runner.folder)},
    };
}

void case_sequences_add(struct case_sequences *sequences, const struct test_origin *origin,
                        const period_vec *periods, const struct map *reporting, bool can_pick) {
    struct arena *arena = &sequences->arena;
    struct case_sequence sequence = {.can_pick = can_pick};
    VEC_EACH (period, periods) {
        const void *key[] = {period->test};
        bool has_reports = map_get(reporting, MAP_KEY(key));
        if (period->test->cases.count == 0 || (sequence.cases.count == 0 && !has_reports) ||
            (period->test->is_skipped && !has_reports) ||
            (period > periods->items && period->test == period[-1].test))
            continue;
        struct test *test = ARENA_NEW(arena, struct test, 1);
        *test = copy_test(arena, period->test);
        VEC_PUSH(arena, &sequence.cases, (struct ran_case){test, has_reports});
    }
    if (sequence.cases.count < 2)
        return;
    sequence.origin = copy_origin(arena, origin);
    VEC_PUSH(arena, &sequences->all, sequence);
}

static bool is_named(const str_vec *rule_names, bool (*is)(struct str name, struct str text),
                     struct str text) {
    VEC_EACH (name, rule_names)
        if (is(*name, text))
            return true;
    return false;
}

// Alcotest picks within one group.
static bool may_join(const struct test *batch, const struct test *test,
                     const struct test_case *next) {
    return batch->cases.count < CASES_A_COMMAND && str_equal(batch->seed, test->seed) &&
           (test->told_by != TOLD_BY_ALCOTEST ||
            str_equal(batch->cases.items[0].group, next->group));
}

struct later_cases later_cases_find(struct arena *arena, const struct case_sequence *sequence,
                                    const str_vec *rule_names) {
    struct later_cases later = {0};
    struct test_origin origin = sequence->origin;
    origin.arena = arena;
    if (is_named(rule_names, test_name_is_program, origin.process->program.name))
        return later;
    VEC(struct test) batches = {0};
    struct map listed = {0};
    VEC_EACH (ran, &sequence->cases) {
        VEC_EACH (each, &ran->test->cases) {
            bool is_excused = is_named(rule_names, test_name_is_case, each->name);
            if (is_excused && ran->has_reports && later.excused.len == 0)
                later.excused = each->name;
            if (is_excused || later.excused.len == 0 ||
                !map_add(arena, &listed,
                         arena_format(arena, "%u %s", each->number, each->name.ptr)))
                continue;
            if (batches.count == 0 ||
                !may_join(&batches.items[batches.count - 1], ran->test, each)) {
                VEC_PUSH(arena, &batches, *ran->test);
                batches.items[batches.count - 1].cases = (struct test){0}.cases;
            }
            VEC_PUSH(arena, &batches.items[batches.count - 1].cases, *each);
            later.count++;
        }
    }
    VEC_EACH (batch, &batches) {
        if (!sequence->can_pick || batch->told_by == TOLD_BY_QCHECK ||
            !test_command_is_faithful(&origin, batch))
            return (struct later_cases){later.excused, later.count, {0}};
        VEC_PUSH(arena, &later.commands, test_command(&origin, batch, COMMAND_TO_REPEAT));
    }
    return later;
}
