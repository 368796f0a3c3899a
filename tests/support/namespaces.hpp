#pragma once

// A test or a benchmark works across modules, and names their types without a prefix.
namespace sinew {

namespace platform {}
using namespace platform;
namespace proto {}
using namespace proto;
namespace formats {}
using namespace formats;
namespace vision {}
using namespace vision;
namespace dynamics {}
using namespace dynamics;
namespace sim {}
using namespace sim;
namespace pipeline {}
using namespace pipeline;
namespace report {}
using namespace report;
namespace server {}
using namespace server;

}  // namespace sinew
