#include "core/retarget/contact/adaptation.hpp"

namespace sinew::inline core {

double Adaptation::share_kept(const KeptContact& one) const {
  if (!adapts_arms && is_on_arm(one.contact.place)) return 0;
  const auto& [ground, self, props, actors] = pair.profile.strengths;
  // By Surface.
  const std::array strengths{ground, ground, ground, props, self, actors};
  return ease(one.level) * strengths.at(static_cast<std::size_t>(one.contact.with));
}

[[gnu::flatten]] void Adaptation::place_pieces() {
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const BodyPiece& piece = pair.target.pieces[i];
    const Placement& bone = solver.placed(piece.joint);
    pieces[i].shown = {bone * piece.capsule.from, bone * piece.capsule.to, piece.widest};
    pieces[i].centre = middle_of(pieces[i].shown);
  }
}

}  // namespace sinew::inline core
