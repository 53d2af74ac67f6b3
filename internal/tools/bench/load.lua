-- Sends one request again and again. Each @N@ in it becomes a number that no other request has.
-- Arguments: the request, the first number, and how many numbers to use before stopping.
local parts, number, last = {}, 0, 0

function init(args)
  for part in (args[1] .. "@N@"):gmatch("(.-)@N@") do parts[#parts + 1] = part end
  number = tonumber(args[2])
  last = number + tonumber(args[3])
end

function request()
  number = number + 1
  if number > last then wrk.thread:stop() end
  return table.concat(parts, tostring(number))
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format("result %d %d %d %d\n", summary.requests, summary.duration, latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout))
end
