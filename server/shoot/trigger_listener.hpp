#pragma once

#include <functional>
#include <list>
#include <string>
#include <thread>
#include <vector>

#include "server/shoot/shoot.hpp"

namespace sinew::server {

// Starts and stops takes when another program's XML trigger says so, on a thread of its own.
class TriggerListener {
 public:
  // Throws if it cannot listen, or would listen to a whole network without being told to.
  TriggerListener(const proto::Address& address, const std::vector<std::string>& senders);

  // Both must outlive it.
  void start(Shoot& shoot, NoticeBoard& board);

 private:
  // A take that a trigger has stopped, or soon will.
  struct Ending {
    std::string take;
    double due_s = 0;
    std::function<void(std::string_view)> reply;
    bool is_stopped = false;
  };

  void obey(const CaptureTrigger& trigger, Shoot& shoot);
  void tend_endings(Shoot& shoot);

  UdpSocket socket_;
  // The last start, the name that its take got, and when.
  CaptureTrigger started_;
  std::string started_take_;
  double started_s_ = 0;
  std::list<Ending> endings_;
  std::jthread thread_;
};

}  // namespace sinew::server
