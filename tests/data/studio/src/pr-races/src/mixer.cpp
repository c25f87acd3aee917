#include "level.h"

#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

extern "C" {
void *take_open(void);
void take_close(void *take);
int take_frames(void *take);
int take_is_blank(void *take);
void route_all(void);
void start_clock(void);
}

long frames_drawn, steps, fades, mutes, solos, octaves;
double decibels;
Meter<int> coarse;
Meter<double> fine;

namespace studio {

struct Mixer {
    std::vector<int> tracks;
    std::map<int, int> levels;
    std::mutex input, output;

    void append(int id) {
        tracks.push_back(id);
    }
    void drop_last() {
        tracks.pop_back();
    }
    bool is_silent() const {
        return tracks.empty();
    }
    void set_gain(int id, int gain) {
        levels[id] = gain;
    }
    bool has_gain(int id) const {
        // Unset gains are absent.
        return levels.find(id) !=
               levels.end();
    }
    int track_count() const {
        return static_cast<int>(tracks.size());
    }
    void record() {
        std::lock_guard<std::mutex> outer(input);
        std::lock_guard<std::mutex> inner(output);
    }
    void rewind() {
        std::lock_guard<std::mutex> outer(output);
        std::lock_guard<std::mutex> inner(input);
    }
    void play() {
        std::lock_guard<std::mutex> outer(output);
        std::lock_guard<std::mutex> inner(input);
    }
};

void raise(long amount) {
    octaves += amount;
}

void raise(double amount) {
    decibels += amount;
}

void raise(int amount) {
    steps += amount;
}

auto fade = [] {
    fades++;
};
auto solo = [] { solos++; };
auto mute = [] { mutes++; };

} // namespace studio

using namespace studio;
volatile long seen;

// The jobs run one after the other, but a relaxed flag orders nothing for ThreadSanitizer.
template <typename First, typename Second> void test(const char *bug, First outer, Second inner) {
    fprintf(stderr, "[case] %s\n", bug);
    std::atomic<int> turn{0};
    std::thread other([&] {
        outer();
        turn.store(1, std::memory_order_relaxed);
        while (turn.load(std::memory_order_relaxed) != 2)
            std::this_thread::yield();
    });
    while (turn.load(std::memory_order_relaxed) != 1)
        std::this_thread::yield();
    inner();
    turn.store(2, std::memory_order_relaxed);
    other.join();
}

int main() {
    static Mixer mixer, spare;
    void *take = take_open(), *retake = take_open();
    spare.tracks = {1};
    test("frames", [] { count_frame(); }, [] { count_frame(); });
    test("meter", [] { coarse.observe(1); }, [] { coarse.observe(2); });
    test("meter", [] { fine.observe(1); }, [] { fine.observe(2); });
    test("tracks", [] { mixer.append(1); }, [] { seen = mixer.is_silent(); });
    test("gains", [] { mixer.set_gain(1, 5); }, [] { seen = mixer.has_gain(1); });
    test("steps", [] { raise(1); }, [] { raise(2); });
    test("decibels", [] { raise(0.5); }, [] { raise(1.5); });
    test("fades", fade, fade);
    test("mutes", mute, mute);
    test("two-locks", [] { mixer.record(); }, [] { mixer.play(); });
    test("three-locks", route_all, [] {});
    test("freed-take", [&] { take_close(take); }, [&] { seen = take_frames(take); });
    test("solos", solo, solo);
    test("octaves", [] { raise(1L); }, [] { raise(2L); });
    test("tracks/drop", [] { spare.drop_last(); }, [] { seen = spare.is_silent(); });
    test("rewind-locks", [] { spare.record(); }, [] { spare.rewind(); });
    test("freed-take/blank", [&] { take_close(retake); }, [&] { seen = take_is_blank(retake); });
    // Leaks are reported at exit, so this case comes last.
    test("clock-thread", [] {}, start_clock);
}
