BACKEND_SOURCES := $(wildcard algebra/openssl/*.cpp)
# Only the deprecated interfaces take ss1536 and sums of two products.
BACKEND_CPPFLAGS := -DOPENSSL_SUPPRESS_DEPRECATED
BACKEND_LIBS := -lcrypto
