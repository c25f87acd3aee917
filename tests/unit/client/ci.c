#include "client/context/ci.h"

#include "common/file.h"
#include "tests/unit/check.h"

#include <stdlib.h>
#include <unistd.h>

#define GITHUB "GITHUB_ACTIONS=true GITHUB_SHA=c1 GITHUB_REPOSITORY=acme/shop GITHUB_RUN_ID=7 "
#define GITLAB "GITLAB_CI=true CI_COMMIT_SHA=c1 CI_DEFAULT_BRANCH=main "
#define BUILDKITE "BUILDKITE=true BUILDKITE_PIPELINE_DEFAULT_BRANCH=main "
#define DEFAULT_TRUNK "\"repository\":{\"default_branch\":\"trunk\"}"

enum kind { BRANCH, PULL, QUEUE };

// clang-format off
static const struct {
    const char *name, *variables, *event;
    const char *branch, *base, *ancestor;
    enum kind kind;
} attributions[] = {
    {"no CI", "HOME=/ CI=true", NULL, "", "", "", BRANCH},
    {"marker set to false", "GITHUB_ACTIONS=false GITHUB_REF=refs/heads/x", NULL, "", "", "", BRANCH},
    {"github push", GITHUB "GITHUB_REF=refs/heads/fix/a GITHUB_BASE_REF= GITHUB_HEAD_REF=",
     "{\"before\":\"c0\",\"forced\":false," DEFAULT_TRUNK "}", "fix/a", "trunk", "c0", BRANCH},
    {"github force-push", GITHUB "GITHUB_REF=refs/heads/trunk",
     "{\"before\":\"c0\",\"forced\":true," DEFAULT_TRUNK "}", "trunk", "trunk", "", BRANCH},
    {"github new branch", GITHUB "GITHUB_REF=refs/heads/x",
     "{\"before\":\"00\",\"forced\":false,\"created\":true}", "x", "", "", BRANCH},
    {"github damaged event", GITHUB "GITHUB_REF=refs/heads/x", "{", "x", "", "", BRANCH},
    {"github pull request",
     GITHUB "GITHUB_EVENT_NAME=pull_request GITHUB_REF=refs/pull/5/merge GITHUB_HEAD_REF=fix GITHUB_BASE_REF=v2",
     "{\"before\":\"old\",\"pull_request\":{\"base\":{\"ref\":\"v2\",\"sha\":\"b1\"}}," DEFAULT_TRUNK "}",
     "fix", "v2", "b1", PULL},
    {"github fork's main", GITHUB "GITHUB_REF=refs/pull/5/merge GITHUB_HEAD_REF=main GITHUB_BASE_REF=main",
     NULL, "pull/5", "main", "", PULL},
    {"github pull_request_target",
     GITHUB "GITHUB_EVENT_NAME=pull_request_target GITHUB_REF=refs/heads/main GITHUB_HEAD_REF=main GITHUB_BASE_REF=main",
     "{\"pull_request\":{\"number\":9,\"base\":{\"ref\":\"main\",\"sha\":\"b1\"}}}", "pull/9", "main", "", PULL},
    {"github tag named main", GITHUB "GITHUB_REF=refs/tags/main", NULL, "tags/main", "", "", BRANCH},
    {"github merge queue",
     GITHUB "GITHUB_EVENT_NAME=merge_group GITHUB_REF=refs/heads/gh-readonly-queue/rel/2/pr-5-ab",
     "{\"merge_group\":{\"base_ref\":\"refs/heads/rel/2\",\"base_sha\":\"b1\"}}",
     "gh-readonly-queue/rel/2/pr-5-ab", "rel/2", "b1", QUEUE},
    {"gitlab push", GITLAB "CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=c0", NULL, "main", "main", "", BRANCH},
    {"gitlab tag", GITLAB "CI_COMMIT_TAG=main CI_COMMIT_REF_NAME=main", NULL, "tags/main", "main", "", BRANCH},
    {"gitlab merge request",
     GITLAB "CI_MERGE_REQUEST_IID=3 CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=v2 "
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=v2 CI_MERGE_REQUEST_DIFF_BASE_SHA=b1",
     NULL, "pull/3", "v2", "b1", PULL},
    {"gitlab merge train",
     GITLAB "CI_MERGE_REQUEST_EVENT_TYPE=merge_train CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix",
     NULL, "fix", "main", "", QUEUE},
    {"buildkite push", BUILDKITE "BUILDKITE_BRANCH=main BUILDKITE_PULL_REQUEST=false", NULL, "main", "main", "", BRANCH},
    {"buildkite pull request",
     BUILDKITE "BUILDKITE_BRANCH=fix BUILDKITE_PULL_REQUEST=4 BUILDKITE_PULL_REQUEST_BASE_BRANCH=v2",
     NULL, "fix", "v2", "", PULL},
    {"buildkite on github's queue", BUILDKITE "BUILDKITE_BRANCH=gh-readonly-queue/v2/pr-1-ab", NULL,
     "gh-readonly-queue/v2/pr-1-ab", "v2", "", QUEUE},
    {"circleci push", "CIRCLECI=true CIRCLE_BRANCH=main", NULL, "main", "", "", BRANCH},
    {"circleci fork", "CIRCLECI=true CIRCLE_BRANCH=pull/8 CIRCLE_PR_NUMBER=8", NULL, "pull/8", "", "", PULL},
    {"circleci tag", "CIRCLECI=true CIRCLE_TAG=v1", NULL, "tags/v1", "", "", BRANCH},
    {"jenkins freestyle", "JENKINS_URL=http://ci GIT_BRANCH=origin/fix/a", NULL, "fix/a", "", "", BRANCH},
    {"jenkins primary", "JENKINS_URL=http://ci BRANCH_NAME=dev BRANCH_IS_PRIMARY=true", NULL, "dev", "dev", "", BRANCH},
    {"jenkins change", "JENKINS_URL=http://ci BRANCH_NAME=PR-2 CHANGE_ID=2 CHANGE_BRANCH=fix CHANGE_TARGET=main",
     NULL, "fix", "main", "", PULL},
};

static const struct {
    const char *name, *variables;
    const char *repository, *job, *job_url, *commit;
} jobs[] = {
    {"github", GITHUB "GITHUB_SERVER_URL=https://git.example GITHUB_JOB=tsan", "https://git.example/acme/shop",
     "tsan", "https://git.example/acme/shop/actions/runs/7", "c1"},
    {"gitlab fork", GITLAB "CI_PROJECT_URL=https://g/me/shop CI_MERGE_REQUEST_PROJECT_URL=https://g/acme/shop "
     "CI_JOB_NAME=tsan CI_JOB_URL=https://g/j/1", "https://g/acme/shop", "tsan", "https://g/j/1", "c1"},
    {"buildkite", BUILDKITE "BUILDKITE_REPO=git@g:a/b.git BUILDKITE_COMMIT=HEAD BUILDKITE_LABEL=tsan "
     "BUILDKITE_BUILD_URL=https://b/1 BUILDKITE_JOB_ID=j", "git@g:a/b.git", "tsan", "https://b/1#j", ""},
    {"circleci", "CIRCLECI=true CIRCLE_REPOSITORY_URL=git@g:a/b.git CIRCLE_JOB=tsan CIRCLE_SHA1=c1 "
     "CIRCLE_BUILD_URL=https://c/1", "git@g:a/b.git", "tsan", "https://c/1", "c1"},
    {"jenkins", "JENKINS_URL=http://ci GIT_URL=https://g/a/b GIT_COMMIT=c1 BUILD_URL=http://ci/1/",
     "https://g/a/b", "", "http://ci/1/", "c1"},
};
// clang-format on

static struct ci read_with(struct arena *arena, const char *variables, const char *event) {
    char path[] = "/tmp/racebook-event-XXXXXX";
    SCOPED(fd_release) int fd = mkstemp(path);
    struct error err;
    CHECK(fd_write(fd, str_from(event), path, &err), "%s", err.text);
    VEC(char *) environment = {0};
    struct str rest = arena_format(arena, "%s GITHUB_EVENT_PATH=%s", variables, path), word;
    while (str_next(&rest, ' ', &word))
        VEC_PUSH(arena, &environment, (char *)arena_copy(arena, word).ptr);
    VEC_PUSH(arena, &environment, NULL);
    struct ci ci = ci_read(arena, environment.items);
    unlink(path);
    return ci;
}

static void test_attributions(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(attributions); i++) {
        struct ci ci = read_with(&arena, attributions[i].variables, attributions[i].event);
        CHECK_STR(ci.branch, attributions[i].branch, attributions[i].name);
        CHECK_STR(ci.base, attributions[i].base, attributions[i].name);
        CHECK_STR(ci.vouched_ancestor, attributions[i].ancestor, attributions[i].name);
        enum kind kind = ci.is_merge_queue ? QUEUE : ci.is_pull_request ? PULL : BRANCH;
        CHECK(kind == attributions[i].kind, "%s", attributions[i].name);
    }
}

static void test_jobs(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(jobs); i++) {
        struct ci ci = read_with(&arena, jobs[i].variables, NULL);
        CHECK_STR(ci.repository, jobs[i].repository, jobs[i].name);
        CHECK_STR(ci.job, jobs[i].job, jobs[i].name);
        CHECK_STR(ci.job_url, jobs[i].job_url, jobs[i].name);
        CHECK_STR(ci.commit, jobs[i].commit, jobs[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_attributions),
                                       cmocka_unit_test(test_jobs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
