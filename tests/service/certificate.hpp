#pragma once

#include <cstdlib>

#include "tests/support/process.hpp"

namespace sinew::test {

// Self-signed, for 127.0.0.1.
struct Certificate {
  explicit Certificate(const Scratch& folder)
      : chain(folder / "chain.pem"), key(folder / "key.pem") {
    Process openssl({"/usr/bin/openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                     "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=test", "-addext",
                     "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", chain});
    EXPECT_EQ(openssl.wait().status, 0);
  }

  std::filesystem::path chain, key;
};

// Clients trust the certificate while this lasts.
class Trust {
 public:
  explicit Trust(const Certificate& certificate) {
    setenv("SSL_CERT_FILE", certificate.chain.c_str(), 1);
  }
  ~Trust() { unsetenv("SSL_CERT_FILE"); }
  Trust(const Trust&) = delete;
  Trust& operator=(const Trust&) = delete;
};

}  // namespace sinew::test
