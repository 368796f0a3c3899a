#include "server/relay/nats_tls.hpp"

#include <openssl/ssl.h>

#include "formats/file.hpp"

namespace sinew::server {
namespace {

thread_local SSL_CTX* newest_tls_context = nullptr;

void note_tls_context(void* context, void* /*data*/, CRYPTO_EX_DATA* /*all_data*/, int /*index*/,
                      long /*number*/, void* /*pointer*/) {
  newest_tls_context = static_cast<SSL_CTX*>(context);
}

}  // namespace

// libnats loads the system's authorities into the context that it makes, only ever adds to them,
// and does not hand the context out. OpenSSL tells of each new one, though, so its store can be
// replaced.
void trust_only(natsOptions& options, const std::filesystem::path& certificates) {
  static const int hook = SSL_CTX_get_ex_new_index(0, nullptr, note_tls_context, nullptr, nullptr);
  newest_tls_context = nullptr;
  if (hook < 0 || natsOptions_SetSecure(&options, true) != NATS_OK ||
      newest_tls_context == nullptr) {
    throw formats::FileError(certificates,
                             "this libnats cannot be made to trust these certificates alone");
  }
  SSL_CTX_set_cert_store(newest_tls_context, X509_STORE_new());
  if (SSL_CTX_load_verify_locations(newest_tls_context, certificates.c_str(), nullptr) != 1) {
    throw formats::FileError(certificates, "cannot be read as PEM certificates");
  }
}

}  // namespace sinew::server
