#include "server/symbols/worker.h"

#include "common/file.h"
#include "common/limits.h"
#include "server/symbols/call_site.h"
#include "server/symbols/debug_info.h"
#include "server/symbols/demangle.h"
#include "server/symbols/ocaml_name.h"
#include "server/symbols/ocaml_rows.h"
#include "server/symbols/profile_address.h"
#include "server/symbols/sandbox.h"
#include "server/symbols/wire.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Beyond its files. libdw's line tables take several times their size on disk.
#define BASE_MEMORY_BYTES ((uint64_t)1 << 30)
enum { MEMORY_PER_FILE_BYTE = 4 };

struct mapping {
    char *bytes;
    size_t size;
};

struct worker {
    struct arena arena;
    struct elf_file debug, code;
    struct debug_info *info;
    range_vec symbols;
    struct ocaml_rows ocaml_rows;
    struct profile_finder profile_finder;
};

// Private and writable, as libelf changes section headers in place.
static bool map_file(int fd, struct mapping *mapping, struct error *err) {
    struct stat about;
    if (fstat(fd, &about) != 0)
        return error_errno(err, "descriptor %d", fd);
    mapping->size = (size_t)about.st_size;
    if (mapping->size > 0)
        mapping->bytes =
            mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
    if (mapping->bytes == MAP_FAILED)
        return error_errno(err, "mapping descriptor %d", fd);
    close(fd);
    return true;
}

// "put", "operator()" or "__invoke<main()::<lambda()> >": no parameters follow.
static bool is_identifier_only(struct str name) {
    return !str_contains(name, STR("(")) || str_ends(name, STR(">")) ||
           str_equal(name, STR("operator()"));
}

// As many as an answer may have places.
static struct answer list_files(struct worker *worker, uint64_t first) {
    const str_vec *files = debug_info_files(worker->info);
    struct answer answer = {0};
    for (uint64_t i = first; i < files->count && answer.places.count < STACK_MAX_FRAMES; i++)
        VEC_PUSH(&worker->arena, &answer.places, (struct code_place){.file = files->items[i]});
    return answer;
}

static struct answer resolve(struct worker *worker, const struct question *question) {
    struct answer answer = {0};
    uint64_t address = question->address;
    if (question->kind == QUESTION_FILES)
        return list_files(worker, address);
    if (question->kind == QUESTION_VARIABLE)
        return (struct answer){.variable = debug_info_variable(worker->info, address)};
    if (!profile_address_find(&worker->profile_finder, question, &address))
        return answer;
    answer.follows_call = is_call_site(&worker->code, address);
    debug_info_resolve(worker->info, address, &answer);
    const struct range *symbol = ranges_find(&worker->symbols, address);
    if (!symbol)
        return answer;
    if (answer.places.count == 0)
        VEC_PUSH(&worker->arena, &answer.places, (struct code_place){0});
    struct code_place *function = &answer.places.items[answer.places.count - 1];
    struct str name = str_from(symbol->value);
    bool is_cxx = str_starts(name, STR("_Z"));
    bool is_ocaml = is_ocaml_symbol(name);
    if (is_ocaml || function->symbol.len == 0)
        function->symbol = demangle(&worker->arena, symbol->value);
    else if (is_cxx && is_identifier_only(function->symbol))
        answer.full_name = demangle(&worker->arena, symbol->value);
    bool asks_for_rows = question->kind == QUESTION_CALL || question->kind == QUESTION_ACCESS;
    if (is_ocaml && (asks_for_rows || name_parse(&worker->arena, name).is_closure))
        answer.rows = ocaml_rows_find(&worker->ocaml_rows, symbol, address, question->kind);
    return answer;
}

// False if the questions are about a binary.
static bool answer_names(struct str questions, struct buffer *reply) {
    struct arena arena = {0};
    struct question question;
    while (wire_get_question(&arena, &questions, &question) && question.kind == QUESTION_NAME) {
        if (reply->len == 0)
            wire_put_facts(reply, &(struct binary_facts){0});
        wire_put_answer(reply,
                        &(struct answer){.full_name = demangle(&arena, question.symbol.ptr)});
    }
    return reply->len > 0;
}

static void answer_all(struct mapping debug, struct mapping code, struct str questions,
                       struct buffer *reply) {
    struct worker worker = {0};
    struct error err;
    if (answer_names(questions, reply))
        return;
    if (!elf_file_open(&worker.arena, debug.bytes, debug.size, &worker.debug, &err) ||
        !elf_file_open(&worker.arena, code.bytes, code.size, &worker.code, &err)) {
        wire_put_refusal(reply, str_from(err.text));
        return;
    }
    bool has_table = worker.debug.facts.detail >= DETAIL_SYMBOLS;
    if (questions.len > 0)
        elf_file_symbols(&worker.arena, has_table ? &worker.debug : &worker.code, &worker.symbols);
    worker.info = debug_info_open(&worker.arena, &worker.debug);
    worker.ocaml_rows = (struct ocaml_rows){.arena = &worker.arena,
                                            .info = worker.info,
                                            .symbols = &worker.symbols,
                                            .machine = worker.debug.machine};
    worker.profile_finder = (struct profile_finder){
        .arena = &worker.arena, .code = &worker.code, .symbols = &worker.symbols};
    wire_put_facts(reply, &worker.debug.facts);
    for (struct question question; wire_get_question(&worker.arena, &questions, &question);) {
        struct answer answer = resolve(&worker, &question);
        wire_put_answer(reply, &answer);
    }
}

void symbol_worker_main(void) {
    struct mapping questions = {0};
    struct mapping debug = {0};
    struct mapping code = {0};
    struct buffer reply = {0};
    struct error err;
    bool is_confined = map_file(WIRE_DEBUG_FD, &debug, &err) &&
                       map_file(WIRE_CODE_FD, &code, &err) &&
                       map_file(STDIN_FILENO, &questions, &err) &&
                       sandbox_enter(BASE_MEMORY_BYTES + MEMORY_PER_FILE_BYTE * debug.size,
                                     WORKER_CPU_SECONDS, &err);
    if (is_confined)
        answer_all(debug, code, (struct str){questions.bytes, questions.size}, &reply);
    else
        buffer_format(&reply, "%s\n", err.text);
    bool is_sent = fd_write(STDOUT_FILENO, buffer_str(&reply), "the reply", &err);
    // Exit handlers, such as the leak checker's, would need calls that the sandbox denies.
    _exit(!is_confined ? WORKER_UNCONFINED : is_sent ? 0 : 1);
}
