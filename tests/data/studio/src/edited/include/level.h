// Levels of the signal and of the display.
#pragma once

extern long frames_drawn;

inline void count_frame() {
    frames_drawn += 1;
}

template <typename Sample> struct Meter {
    Sample peak{};

    void observe(Sample value) {
        peak = peak < value ? value : peak + 1;
    }
};
