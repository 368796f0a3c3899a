#pragma once

#include <span>
#include <vector>

#include "core/body/contact.hpp"

namespace sinew::inline core {

// A contact of the source, as far as the target keeps it.
struct KeptContact {
  Contact contact;
  // Rises to 1 and falls to 0 over a moment.
  double level = 0;
  // Whether the source touches in this frame, rather than is about to or just did.
  bool touches = false;
  // The source's gap that counts as none: what it has while it touches.
  double closed_gap = 0;
  // For one that must not slide: from the scaled source's point to the target's, and where the
  // source's last was.
  bool is_anchored = false;
  Vec3 aside = Vec3::Zero();
  Vec3 last_point = Vec3::Zero();

  // The gap that the target is to have, in the source's size, given the source's own.
  double gap_to_keep(double gap, double least_gap) {
    if (touches) closed_gap = least_gap;
    return std::max(0.0, gap - closed_gap);
  }
};

// The weight at which a contact that is `share` kept goes that share of the way, against a body
// that resists with `stiffness`. It rises to `most`.
inline double contact_weight(double share, double stiffness, double most) {
  return stiffness * share / (1 - share + share * stiffness / most);
}

// Fades the source's contacts in and out. It does not allocate.
class KeptContacts {
 public:
  // Offline, a contact is announced this long before it begins.
  static constexpr double kLeadSeconds = 0.2;

  explicit KeptContacts(double rate);

  // `coming` is null if nothing is known of the future.
  void update(const ContactList& touching, const ContactList* coming, bool cut);
  // Keeps one at this level or more, as for a hand that is near the floor.
  void keep_at_least(const Contact& contact, double level);

  std::vector<KeptContact> all;
  // Those that keep_at_least() leaves alone.
  std::span<const Contact> removed;

 private:
  KeptContact* find_or_add(const Contact& contact);

  double rate_;
};

}  // namespace sinew::inline core
