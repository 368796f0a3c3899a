#pragma once

namespace sinew::dynamics {

// Hill's muscle: a contractile element and a parallel spring, which pull on a tendon in series. Its
// curves are those of H. Geyer and H. Herr's walking model (2010).
struct HillMuscle {
  // Fully active, at its best length and held still.
  double max_force_n = 0;
  double best_length_m = 0;
  double tendon_slack_m = 0;
  // The fastest that it shortens, in best lengths a second.
  double max_speed = 12;

  // These two are shares of the most force. The velocity is negative in shortening.
  double force_length(double fibre_m) const;
  double force_velocity(double fibre_m_s) const;

  // The parallel spring's.
  double passive_force(double fibre_m) const;
  // Of the fibre and its spring together, at an activation from 0 to 1.
  double force(double activation, double fibre_m, double fibre_m_s) const;
  double tendon_length(double force_n) const;

  // What would give this force. It is over 1 if the muscle is too weak, and 0 if the spring is
  // enough.
  double activation_for(double force_n, double fibre_m, double fibre_m_s) const;
};

}  // namespace sinew::dynamics
