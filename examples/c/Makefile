CFLAGS = -g -O1 -fsanitize=thread -pthread

test: bank
	./bank

.PHONY: test
