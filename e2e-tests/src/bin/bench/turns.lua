-- For wrk: posts one file to several paths, which take turns. After `--` come the file and the paths.
-- The last line of output has each path's requests a second, and the count of errors.
--
-- A shared machine's speed drifts by a tenth from one second to the next. Turns this short put every
-- policy through the same drift.

local TURN = 100
-- The first answers of a turn are still those of the path before it.
local SETTLING = 8

local ffi = require("ffi")
ffi.cdef("struct timespec { long seconds, nanoseconds; }; int timespec_get(struct timespec *, int);")
local time, TIME_UTC = ffi.new("struct timespec"), 1

local function now()
  ffi.C.timespec_get(time, TIME_UTC)
  return tonumber(time.seconds) + tonumber(time.nanoseconds) / 1e9
end

local only_thread
local posts, tallies, sent, last = {}, {}, 0, 0

function setup(thread)
  only_thread = thread
end

function init(arguments)
  local body = assert(io.open(arguments[1], "rb")):read("*a")
  for index = 2, #arguments do
    posts[index - 1] = wrk.format("POST", arguments[index], { ["Content-Type"] = "application/json" }, body)
    tallies[index - 1] = { answers = 0, seconds = 0 }
    _G["rate" .. index - 1] = 0
  end
end

-- wrk asks for a request whenever an answer has freed a connection, so the calls count the answers.
function request()
  local index, at = math.floor(sent / TURN) % #posts + 1, now()
  if sent % TURN >= SETTLING then
    local tally = tallies[index]
    tally.answers, tally.seconds = tally.answers + 1, tally.seconds + (at - last)
    -- `done` can read only the thread's globals, and wrk crashes when it copies a table.
    _G["rate" .. index] = tally.answers / tally.seconds
  end
  sent, last = sent + 1, at
  return posts[index]
end

function done(summary)
  local rates, errors = {}, 0
  repeat
    local rate = only_thread:get("rate" .. #rates + 1)
    rates[#rates + 1] = rate
  until not rate
  for _, count in pairs(summary.errors) do errors = errors + count end
  print(string.format("[[%s], %d]", table.concat(rates, ", "), errors))
end
