// As cases.c, with the threads and locks of C++.
#include <future>
#include <iostream>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <thread>

std::mutex log_lock;
std::shared_mutex table_lock;
int lines, hits;

template <auto &lock> void log_line() {
    std::scoped_lock guard(lock);
    lines++;
}

template <auto &lock> void logged() {
    log_line<lock>();
    hits++;
    log_line<lock>();
}

void in_two_threads(void (*work)()) {
    std::thread first(work), second(work);
    first.join();
    second.join();
}

void in_two_futures(void (*work)()) {
    auto first = std::async(std::launch::async, work), second = std::async(std::launch::async, work);
}

int main(int count, char **words) {
    const std::map<std::string, void (*)()> cases = {
        {"threads", [] { in_two_threads(logged<log_lock>); }},
        {"futures", [] { in_two_futures(logged<table_lock>); }},
        {"clean-futures", [] { for (int i = 0; i < 500; i++) in_two_futures(log_line<log_lock>); }},
    };
    if (count > 1)
        cases.at(words[1])();
    else
        for (const auto &entry : cases)
            std::cout << entry.first << '\n';
}
