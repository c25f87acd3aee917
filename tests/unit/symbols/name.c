#include "server/symbols/name.h"

#include "tests/unit/check.h"

static void test_ocaml_schemes(void **state) {
    (void)state;
    static const struct {
        const char *symbol, *text, *unit, *bare;
    } cases[] = {
        {"camlShop__Cache.store_412", "Shop.Cache.store", "Shop.Cache", "store"},
        {"camlShop__Cache$store_412", "Shop.Cache.store", "Shop.Cache", "store"},
        {"camlShop__Cache__store_412", "Shop.Cache.store", "Shop.Cache", "store"},
        {"_camlShop__Cache$store_412", "Shop.Cache.store", "Shop.Cache", "store"},
        {"camlShop__Cache__store_5_28_code", "Shop.Cache.store", "Shop.Cache", "store"},
        {"_CamlU11Shop__CacheF5store_5_28_code", "Shop.Cache.store", "Shop.Cache", "store"},
        {"__CamlU3FooM3BarF3bazD0_D3_", "Foo.Bar.baz", "Foo", "baz"},
        {"_CamlU3FooF3runIU3BarF4step_1_2_code", "Bar.step", "Bar", "step"},
        {"camlFoo.step_2_417", "Foo.step_2", "Foo", "step_2"},
        {"camlFoo.exit_code_417", "Foo.exit_code", "Foo", "exit_code"},
        {"camlFoo$add_12", "Foo.add", "Foo", "add"},
        {"camlFoo.part_12", "Foo.part", "Foo", "part"},
        {"camlFoo.cold_12", "Foo.cold", "Foo", "cold"},
        {"camlFoo__my__helper_12", "Foo.my__helper", "Foo", "my__helper"},
        {"camlFoo___private_12", "Foo._private", "Foo", "_private"},
        {"camlEio__core__Switch.dec_1041", "Eio__core.Switch.dec", "Eio__core.Switch", "dec"},
        {"camlEio__core__Switch__dec_1041", "Eio__core.Switch.dec", "Eio__core.Switch", "dec"},
        {"camlPack.Foo.bar_3", "Pack.Foo.bar", "Pack.Foo", "bar"},
        {"camlPack$Foo$bar_3", "Pack.Foo.bar", "Pack.Foo", "bar"},
        {"camlLogs.kmsg_inner_2032", "Logs.kmsg", "Logs", "kmsg"},
        {"camlFoo.entry", "Foo.entry", "Foo", "entry"},
        {"camlFoo$entry", "Foo.entry", "Foo", "entry"},
        {"camlShop____entry", "Shop__.entry", "Shop__", "entry"},
        {"camlMoney.$2b$3d._271", "Money.(+=.)", "Money", "+=."},
        {"camlMoney__$2b$3d$2e_271", "Money.(+=.)", "Money", "+=."},
        {"camlMoney$$$2b$$3d$$2e_271", "Money.(+=.)", "Money", "+=."},
        {"_CamlU3FooFu8A3e3e3d__1_2_code", "Foo.(>>=)", "Foo", ">>="},
        {"_CamlU3FooFu7D2a_let", "Foo.( let* )", "Foo", "let*"},
        {"camlFoo.$2a_9", "Foo.( * )", "Foo", "*"},
        {"camlFoo.go$27_9", "Foo.go'", "Foo", "go'"},
        {"camlFoo__go$27_9", "Foo.go'", "Foo", "go'"},
        {"camlFoo$go$$27_9", "Foo.go'", "Foo", "go'"},
        {"camlCaf$c3$a9.th$c3$a9_9", "Café.thé", "Café", "thé"},
        {"camlStats.fun_600", "Stats.fun", "Stats", "fun"},
        {"camlDune__exe__Simple_race__fun_600", "Simple_race.fun", "Simple_race", "fun"},
        {"camlFoo.anon_fn$5bfoo.ml$3a12$2c3$2d$2d20$5d_77", "Foo.fun", "Foo", "fun"},
        {"camlFoo__anon_fn$5bfoo$2eml$3a12$2c3$2d$2d20$5d_77", "Foo.fun", "Foo", "fun"},
        {"camlFoo__fn$5bfoo.ml$3a12$2c3$2d$2d20$5d_5_28_code", "Foo.fun", "Foo", "fun"},
        {"_CamlU3FooF3barL8foo_12_3_5_28_code", "Foo.fun", "Foo", "fun"},
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str symbol = str_from(cases[i].symbol);
        struct name name = name_parse(&arena, symbol);
        CHECK_STR(name.text, cases[i].text, cases[i].symbol);
        CHECK_STR(name.stable, cases[i].text, cases[i].symbol);
        CHECK_STR(name.unit, cases[i].unit, cases[i].symbol);
        CHECK_STR(name.bare, cases[i].bare, cases[i].symbol);
        CHECK(name.is_ocaml && name.is_closure == str_equal(name.bare, STR("fun")) &&
                  name.in_executable == str_contains(symbol, STR("Dune__exe")),
              "%s", cases[i].symbol);
    }
}

static void test_compilers_agree(void **state) {
    (void)state;
    static const struct {
        const char *gcc, *clang, *stable;
    } cases[] = {
        {"caml_modify", "caml_modify", "caml_modify"},
        {"camlZip_deflate", "camlZip_deflate", "camlZip_deflate"},
        {"flush.part.0.cold", "flush.llvm.123456", "flush"},
        {"a::put(int) [clone .isra.0]", "a::put(int) (.llvm.99)", "a::put"},
        {"put", "a::(anonymous namespace)::Store::put(int) const &", "put"},
        {"~Store", "(anonymous namespace)::Store::~Store()", "~Store"},
        {"operator()", "main::$_2::operator()() const", "operator()"},
        {"operator()", "a::f()::$_1::operator()() const::'lambda'(int)::operator()(int) const",
         "operator()"},
        {"a::f()::{lambda()#1}::operator()() const", "a::f()::'lambda'()::operator()() const",
         "operator()"},
        {"m", "a::f(int)::Local::m()", "m"},
        {"__invoke<main()::<lambda()> >",
         "std::__invoke_result<main::$_2>::type std::__invoke<main::$_2>(main::$_2&&)", "__invoke"},
        {"std::vector<int, std::allocator<int> > a::twice<int>(int)",
         "std::vector<int, std::allocator<int>> a::twice<int>(int)", "a::twice"},
        {"void a::S::operator<< <int>(int)", "void a::S::operator<<<int>(int)", "a::S::operator<<"},
        {"a::S<int>::operator<(a::S<int> const&)", "a::S<int>::operator<(a::S<int> const&)",
         "a::S::operator<"},
        {"operator new []", "(anonymous namespace)::S::operator new[](unsigned long)",
         "operator new[]"},
        {"a::S::operator bool() const", "a::S::operator bool() const", "a::S::operator bool"},
        {"a::S::operator std::vector<int, std::allocator<int> > const&() const",
         "a::S::operator std::vector<int, std::allocator<int>> const&() const",
         "a::S::operator std::vector const&"},
        {"a::S<b>::operator b* a::S<b>::*() const", "a::S<b>::operator b* a::S<b>::*() const",
         "a::S::operator b* a::S::*"},
        {"<a::Gauge<fn() -> u8>>::level::<f32>", "<&mut a::Gauge<T> as a::Meter<T>>::level",
         "a::Gauge::level"},
        {"a::run::<u8>::{closure#0}", "a::run::{closure#2}", "a::run::{closure}"},
        {"a::operator\"\"_km(double)", "a::operator\"\" _km(double)", "a::operator\"\"_km"},
        {"a::tag[abi:cxx11]()", "a::tag()", "a::tag"},
        {"void (*a::pick<int>(int))(int)", "void (*a::pick<int>(int))(int)", "a::pick"},
        {"decltype ({parm#1}+(1)) a::next<int>(int)", "decltype(fp + 1) a::next<int>(int)",
         "a::next"},
        {"_$LT$Sender$LT$T$GT$$GT$::send::h1f83562f10dffde2",
         "<Sender<T>>::send::h0000000000000001", "<Sender<T>>::send"},
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct name gcc = name_parse(&arena, str_from(cases[i].gcc));
        struct name clang = name_parse(&arena, str_from(cases[i].clang));
        CHECK_STR(gcc.stable, cases[i].stable, cases[i].gcc);
        CHECK_STR(clang.stable, cases[i].stable, cases[i].clang);
        CHECK(!gcc.is_ocaml && gcc.is_closure == clang.is_closure, "%s", cases[i].gcc);
    }
}

static void test_cxx_parts(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    struct name name = name_parse(&arena, STR("cache::Store::put(int) [clone .cold]"));
    CHECK_STR(name.text, "cache::Store::put(int)", "text");
    CHECK_STR(name.bare, "put", "bare");
    assert_true(name_parse(&arena, STR("main::$_0::operator()() const")).is_closure);
    CHECK_STR(name_parse(&arena, STR("main::$_0::operator()() const")).lambda, "main::(lambda)",
              "main");
    name = name_parse(&arena, STR("auto a::S::f(int)::{lambda()#1}::operator()<int>() const"));
    CHECK_STR(name_of_function(&name), "a::S::f::(lambda)", "a lambda");
    assert_false(name_parse(&arena, STR("Hash::operator()(int) const")).is_closure);
    assert_int_equal(name_parse(&arena, (struct str){0}).text.len, 0);
}

static void test_closures_are_named_by_place(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    struct str file = STR("lib/stats.ml");
    CHECK_STR(name_with_place(&arena, STR("Shop.Stats.fun"), file, 12),
              "Shop.Stats.(fun at stats.ml:12)", "closure");
    CHECK_STR(name_with_place(&arena, STR("Shop.Stats.fun"), file, 0), "Shop.Stats.fun", "no line");
    CHECK_STR(name_with_place(&arena, STR("Shop.Stats.refun"), file, 12), "Shop.Stats.refun",
              "named");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ocaml_schemes),
        cmocka_unit_test(test_compilers_agree),
        cmocka_unit_test(test_cxx_parts),
        cmocka_unit_test(test_closures_are_named_by_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
