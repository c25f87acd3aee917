CFLAGS = -g -O1 -fsanitize=thread -pthread
LDFLAGS = -Wl,--build-id

test: bank
	./bank

.PHONY: test
