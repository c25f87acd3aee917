#pragma once

extern long frames_drawn;

inline void count_frame() {
    frames_drawn += 1;
}

template <typename Sample> struct Meter {
    Sample peak{};

    void observe(Sample sample) {
        peak = peak < sample ? sample : peak + 1;
    }
};
