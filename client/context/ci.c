#include "client/context/ci.h"

#include "common/file.h"
#include "common/json.h"

enum { EVENT_MAX_BYTES = 1 << 20 };

struct reader {
    struct arena *arena;
    char *const *environment;
    struct ci ci;
    struct str tag, pull_number;
};

// The value of the first variable that has one, among `names` with spaces between them.
static struct str get(const struct reader *reader, const char *names) {
    struct str rest = str_from(names), name;
    while (str_next(&rest, ' ', &name)) {
        for (char *const *entry = reader->environment; *entry; entry++) {
            struct str value = str_from(*entry);
            if (str_eat(&value, name) && str_eat(&value, STR("=")) && value.len > 0)
                return value;
        }
    }
    return STR("");
}

static bool is(const struct reader *reader, const char *name, const char *value) {
    return str_equal(get(reader, name), str_from(value));
}

static json_t *github_event(const struct reader *reader) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct str text;
    struct error err;
    if (!file_read(&scratch, get(reader, "GITHUB_EVENT_PATH").ptr, EVENT_MAX_BYTES, &text, &err))
        return NULL;
    return json_parse(text, &err);
}

static void read_github_event(struct reader *reader) {
    SCOPED(json_release) json_t *event = github_event(reader);
    const json_t *pull = json_object_get(event, "pull_request");
    const json_t *target = json_object_get(pull, "base");
    const json_t *group = json_object_get(event, "merge_group");
    struct str base = json_get_str(json_object_get(event, "repository"), "default_branch");
    struct str ancestor = {0};
    if (pull) {
        base = json_get_str(target, "ref");
        ancestor = json_get_str(target, "sha");
        reader->ci.is_pull_request = true;
        if (json_get_int(pull, "number") > 0)
            reader->pull_number =
                arena_format(reader->arena, "%lld", (long long)json_get_int(pull, "number"));
    } else if (group) {
        base = json_get_str(group, "base_ref");
        ancestor = json_get_str(group, "base_sha");
    } else if (json_is_false(json_object_get(event, "forced")) &&
               !json_get_bool(event, "created")) {
        ancestor = json_get_str(event, "before");
    }
    if (json_get_bool(event, "forced"))
        reader->ci.previous_commit = arena_copy(reader->arena, json_get_str(event, "before"));
    if (reader->ci.base.len == 0)
        reader->ci.base = arena_copy(reader->arena, base);
    // The merge commit has the target's tip for a parent; the head of the pull request need not.
    if (!pull || str_ends(get(reader, "GITHUB_REF"), STR("/merge")))
        reader->ci.vouched_ancestor = arena_copy(reader->arena, ancestor);
}

static void read_github(struct reader *reader) {
    struct ci *ci = &reader->ci;
    struct str server = get(reader, "GITHUB_SERVER_URL"), ref = get(reader, "GITHUB_REF");
    struct str repository = get(reader, "GITHUB_REPOSITORY"), run = get(reader, "GITHUB_RUN_ID");
    if (repository.len > 0)
        ci->repository = arena_format(
            reader->arena, "%s/%s", server.len ? server.ptr : "https://github.com", repository.ptr);
    if (repository.len > 0 && run.len > 0)
        ci->job_url =
            arena_format(reader->arena, "%s/actions/runs/%s", ci->repository.ptr, run.ptr);
    ci->job = get(reader, "GITHUB_JOB");
    ci->commit = get(reader, "GITHUB_SHA");
    ci->branch = get(reader, "GITHUB_HEAD_REF GITHUB_REF GITHUB_REF_NAME");
    ci->base = get(reader, "GITHUB_BASE_REF");
    ci->is_pull_request =
        ci->base.len > 0 || str_starts(get(reader, "GITHUB_EVENT_NAME"), STR("pull_request"));
    ci->is_merge_queue = is(reader, "GITHUB_EVENT_NAME", "merge_group");
    if (str_eat(&ref, STR("refs/pull/")))
        str_next(&ref, '/', &reader->pull_number);
    if (is(reader, "GITHUB_REF_TYPE", "tag"))
        reader->tag = get(reader, "GITHUB_REF_NAME");
    read_github_event(reader);
}

// CI_COMMIT_BEFORE_SHA is no ancestor after a force-push, and GitLab does not say which it was.
static void read_gitlab(struct reader *reader) {
    reader->ci = (struct ci){
        .repository = get(reader, "CI_MERGE_REQUEST_PROJECT_URL CI_PROJECT_URL CI_REPOSITORY_URL"),
        .job = get(reader, "CI_JOB_NAME"),
        .job_url = get(reader, "CI_JOB_URL CI_PIPELINE_URL"),
        .branch = get(reader,
                      "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME CI_COMMIT_BRANCH "
                      "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME CI_COMMIT_REF_NAME"),
        .commit = get(reader, "CI_COMMIT_SHA"),
        .base = get(reader,
                    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME "
                    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME CI_DEFAULT_BRANCH"),
        .vouched_ancestor =
            get(reader, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        .previous_commit = is(reader, "CI_PIPELINE_SOURCE", "push")
                               ? get(reader, "CI_COMMIT_BEFORE_SHA")
                               : STR(""),
        .is_pull_request = get(reader, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME").len > 0 ||
                           is(reader, "CI_PIPELINE_SOURCE", "merge_request_event"),
        .is_merge_queue = is(reader, "CI_MERGE_REQUEST_EVENT_TYPE", "merge_train"),
    };
    reader->tag = get(reader, "CI_COMMIT_TAG");
    reader->pull_number = get(reader, "CI_MERGE_REQUEST_IID CI_EXTERNAL_PULL_REQUEST_IID");
}

static void read_buildkite(struct reader *reader) {
    reader->ci = (struct ci){
        .repository = get(reader, "BUILDKITE_REPO"),
        .job = get(reader, "BUILDKITE_STEP_KEY BUILDKITE_LABEL"),
        .job_url = get(reader, "BUILDKITE_BUILD_URL"),
        .branch = get(reader, "BUILDKITE_BRANCH"),
        .commit =
            is(reader, "BUILDKITE_COMMIT", "HEAD") ? STR("") : get(reader, "BUILDKITE_COMMIT"),
        .base = get(reader,
                    "BUILDKITE_MERGE_QUEUE_BASE_BRANCH BUILDKITE_PULL_REQUEST_BASE_BRANCH "
                    "BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
        .vouched_ancestor = get(reader, "BUILDKITE_MERGE_QUEUE_BASE_COMMIT"),
        .is_merge_queue = get(reader, "BUILDKITE_MERGE_QUEUE_BASE_BRANCH").len > 0,
    };
    struct str job = get(reader, "BUILDKITE_JOB_ID");
    if (job.len > 0 && reader->ci.job_url.len > 0)
        reader->ci.job_url = arena_format(reader->arena, "%s#%s", reader->ci.job_url.ptr, job.ptr);
    reader->tag = get(reader, "BUILDKITE_TAG");
    if (!is(reader, "BUILDKITE_PULL_REQUEST", "false"))
        reader->pull_number = get(reader, "BUILDKITE_PULL_REQUEST");
}

// CircleCI names neither a target nor a default branch.
static void read_circleci(struct reader *reader) {
    reader->ci = (struct ci){
        .repository = get(reader, "CIRCLE_REPOSITORY_URL"),
        .job = get(reader, "CIRCLE_JOB"),
        .job_url = get(reader, "CIRCLE_BUILD_URL"),
        .branch = get(reader, "CIRCLE_BRANCH"),
        .commit = get(reader, "CIRCLE_SHA1"),
    };
    reader->tag = get(reader, "CIRCLE_TAG");
    reader->pull_number = str_after_last(get(reader, "CIRCLE_PR_NUMBER CIRCLE_PULL_REQUEST"), '/');
}

static void read_jenkins(struct reader *reader) {
    struct ci *ci = &reader->ci;
    *ci = (struct ci){
        .repository = get(reader, "GIT_URL GIT_URL_1"),
        .job = get(reader, "STAGE_NAME"),
        .job_url = get(reader, "BUILD_URL"),
        .branch = get(reader, "CHANGE_BRANCH ghprbSourceBranch BRANCH_NAME GIT_BRANCH"),
        .commit = get(reader, "GIT_COMMIT"),
        .base = get(reader, "CHANGE_TARGET ghprbTargetBranch GERRIT_BRANCH"),
    };
    str_eat(&ci->branch, STR("refs/remotes/"));
    str_eat(&ci->branch, STR("origin/"));
    if (ci->base.len == 0 && is(reader, "BRANCH_IS_PRIMARY", "true"))
        ci->base = ci->branch;
    reader->tag = get(reader, "TAG_NAME");
    reader->pull_number = get(reader, "CHANGE_ID ghprbPullId GERRIT_CHANGE_NUMBER");
}

static const struct {
    const char *markers;
    void (*read)(struct reader *reader);
} systems[] = {
    {"GITHUB_ACTIONS", read_github},
    {"GITLAB_CI", read_gitlab},
    {"BUILDKITE", read_buildkite},
    {"CIRCLECI", read_circleci},
    {"JENKINS_URL JENKINS_HOME", read_jenkins},
};

// GitHub's queue pushes "gh-readonly-queue/BASE/pr-N-SHA", which any CI system may build.
static void read_queue_branch(struct ci *ci) {
    struct str rest = ci->branch;
    if (!str_eat(&rest, STR("gh-readonly-queue/")))
        return;
    ci->is_merge_queue = true;
    ci->base = str_slice(rest, 0, str_find_last(rest, STR("/")));
}

struct ci ci_read(struct arena *arena, char *const environment[]) {
    struct reader reader = {.arena = arena, .environment = environment};
    for (size_t i = 0; i < COUNT(systems); i++) {
        if (get(&reader, systems[i].markers).len > 0 && !is(&reader, systems[i].markers, "false")) {
            systems[i].read(&reader);
            break;
        }
    }
    struct ci *ci = &reader.ci;
    if (!str_eat(&ci->branch, STR("refs/heads/")))
        str_eat(&ci->branch, STR("refs/"));
    str_eat(&ci->base, STR("refs/heads/"));
    if (reader.tag.len > 0)
        ci->branch = arena_format(arena, "tags/%s", reader.tag.ptr);
    read_queue_branch(ci);
    ci->is_pull_request |= reader.pull_number.len > 0;
    // A fork's branch may have the baseline's name, and must not be counted with it.
    if (reader.pull_number.len > 0 && (ci->branch.len == 0 || str_equal(ci->branch, ci->base)))
        ci->branch = arena_format(arena, "pull/%.*s", STR_ARG(reader.pull_number));
    return *ci;
}
