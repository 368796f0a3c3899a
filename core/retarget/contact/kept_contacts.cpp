#include "core/retarget/contact/kept_contacts.hpp"

#include <algorithm>

namespace sinew::inline core {
namespace {

constexpr double kLiveRiseSeconds = 0.08;
constexpr double kReleaseSeconds = 0.2;
constexpr std::size_t kMostKeptContacts = 3 * ContactList::kMost;

}  // namespace

KeptContacts::KeptContacts(double rate) : rate_(rate) { all.reserve(kMostKeptContacts); }

KeptContact* KeptContacts::find_or_add(const Contact& contact) {
  const auto found = std::ranges::find(all, contact.key(),
                                       [](const KeptContact& kept) { return kept.contact.key(); });
  if (found != all.end()) return &*found;
  return all.size() < kMostKeptContacts ? &all.emplace_back(contact) : nullptr;
}

void KeptContacts::update(const ContactList& touching, const ContactList* coming, bool cut) {
  if (cut) all.clear();
  std::erase_if(all, [](const KeptContact& kept) { return kept.level == 0; });
  const double fall = 1 / (kReleaseSeconds * rate_);
  const double rise = 1 / ((coming == nullptr ? kLiveRiseSeconds : kLeadSeconds) * rate_);
  const auto note = [&](const Contact& contact, bool touches) {
    KeptContact* kept = find_or_add(contact);
    if (kept == nullptr) return;
    kept->contact = contact;
    if (!touches && kept->level == 0) kept->closed_gap = std::max(0.0F, contact.gap);
  };
  if (coming != nullptr) {
    for (const Contact& contact : *coming) note(contact, false);
  }
  for (const Contact& contact : touching) note(contact, true);
  for (KeptContact& kept : all) {
    kept.touches = touching.find(kept.contact) != nullptr;
    const bool rises = kept.touches || (coming != nullptr && coming->find(kept.contact) != nullptr);
    kept.level = std::clamp(kept.level + (rises ? rise : -fall), 0.0, 1.0);
    if (cut && kept.touches) kept.level = 1;
  }
}

void KeptContacts::keep_at_least(const Contact& contact, double level) {
  if (std::ranges::count(removed, contact.key(), &Contact::key) > 0) return;
  KeptContact* kept = level > 0 ? find_or_add(contact) : nullptr;
  if (kept != nullptr) kept->level = std::max(kept->level, level);
}

}  // namespace sinew::inline core
