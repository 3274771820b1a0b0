#ifndef TENON_SERVICES_COMMON_SERVICE_OPTIONS_H_
#define TENON_SERVICES_COMMON_SERVICE_OPTIONS_H_

#include <string>

#include "services/common/address.h"

namespace tenon {

// How one protocol is offered.
struct ServiceOptions {
  bool uses_tls() const { return !tls_certificate_file.empty(); }

  Address address;
  // PEM files. With them, clients must use TLS.
  std::string tls_certificate_file;
  std::string tls_key_file;
};

}  // namespace tenon

#endif  // TENON_SERVICES_COMMON_SERVICE_OPTIONS_H_
