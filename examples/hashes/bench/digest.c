/* ./digest ALGORITHM BYTES hashes a message of that length 10,000 times. */
#include <openssl/evp.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const EVP_MD *algorithm = EVP_get_digestbyname(argv[1]);
    size_t length = strtoul(argv[2], NULL, 10);
    unsigned char *message = calloc(length + 1, 1), digest[EVP_MAX_MD_SIZE];
    int ok = algorithm && message;
    for (int round = 0; ok && round < 10000; round++)
        ok = EVP_Digest(message, length, digest, NULL, algorithm, NULL);
    free(message);
    return !ok;
}
