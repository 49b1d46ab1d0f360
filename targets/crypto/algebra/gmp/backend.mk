BACKEND_SOURCES := $(wildcard algebra/gmp/*.cpp)
BACKEND_CPPFLAGS :=
BACKEND_LIBS := -lgmp
