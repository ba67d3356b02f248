-- Carries out a commit in Redis, as transaction.py does for LMDB. redis.py lays out the arguments.
-- Returns {shift, rejected positions, lost tables}.
local FORMAT, TABLES, HEADER = KEYS[1], KEYS[2], KEYS[3]
local at = 0
local function text() at = at + 1; return ARGV[at] end
local function number() return tonumber(text()) end
local function table_name() return KEYS[number()] end

local mark, most_holders, kept_holders, conflict_weight = text(), number(), number(), number()
local first_new_id, new_ids = number(), number()
local holders_table, keys_table, end_key = table_name(), table_name(), text()
local index_start, index_stop = number(), number()

-- TABLES names the tables that the last commit left, each with the next id as it then was.
local lost, known = {}, redis.call('HGETALL', TABLES)
for n = 1, #known, 2 do
    if redis.call('EXISTS', known[n]) == 0 then
        lost[#lost + 1] = known[n]
        redis.call('HDEL', TABLES, known[n])
        if known[n] == HEADER then redis.call('HSET', HEADER, 'next_id', known[n + 1]) end
    end
end
if #lost > 0 then
    for _, key in ipairs(redis.call('HKEYS', HEADER)) do
        if key:sub(1, 4) == 'end ' then redis.call('HDEL', HEADER, key) end  -- an index with no end is rebuilt
    end
    return {0, {}, lost}
end

local next_id = tonumber(redis.call('HGET', HEADER, 'next_id') or 0)
local index_end = tonumber(redis.call('HGET', HEADER, end_key) or 0)
local shift = new_ids > 0 and next_id - first_new_id or 0
local function final(id) return id >= first_new_id and id + shift or id end

-- Calls visit(place, key, holders) for each of the four-byte index keys in a string.
local function each_posting(name, keys, visit)
    for start = 0, #keys / 4 - 1, 1000 do
        local fields = {}
        for n = 1, math.min(1000, #keys / 4 - start) do
            fields[n] = keys:sub(4 * (start + n) - 3, 4 * (start + n))
        end
        local values = redis.call('HMGET', name, unpack(fields))
        for n = 1, #fields do visit(start + n, fields[n], values[n] or '') end
    end
end

local function is_overtaken(keys, weights)
    if keys == '' or next_id == first_new_id then return false end
    if index_end ~= next_id then return true end
    local sums, found = {}, false
    each_posting(holders_table, keys, function(place, _, holders)
        if #holders > 4 * most_holders then return end
        for start = #holders - 3, 1, -4 do
            local id = struct.unpack('<I4', holders, start)
            if id < first_new_id then break end
            sums[id] = (sums[id] or 0) + weights:byte(place)
            found = found or sums[id] >= conflict_weight
        end
    end)
    return found
end

local function put(name, key, value)
    if value == '' then redis.call('HDEL', name, key) else redis.call('HSET', name, key, value) end
end

local function without(ids, id)
    local packed = struct.pack('<I4', id)
    return (ids:gsub('....', function(each) return each == packed and '' end))
end

-- Every condition is checked before anything is written.
local changes, rejected, is_rejected = {}, {}, {}
for position = 0, number() - 1 do
    local holds = next_id >= first_new_id and not is_rejected[0]
    for _ = 1, number() do holds = not is_rejected[number()] and holds end
    for _ = 1, number() do
        local name, key, value = table_name(), text(), text()
        holds = holds and (redis.call('HGET', name, key) or '') == value
    end
    for _ = 1, number() do
        local name, key = table_name(), text()
        holds = holds and redis.call('HEXISTS', name, key) == 1
    end
    local watched, weights, length = text(), text(), number()
    if holds and not is_overtaken(watched, weights) then
        changes[#changes + 1] = {at, at + length}
    else
        rejected[#rejected + 1], is_rejected[position] = position, true
    end
    at = at + length
end
if is_rejected[0] then return {0, rejected, {}} end

-- A full server refuses HINCRBY, and so new articles. The idle HDEL counts as a first write, after which it
-- lets a script finish, so that it can be pruned.
if new_ids > 0 then redis.call('HINCRBY', HEADER, 'next_id', new_ids) else redis.call('HDEL', HEADER, '') end
local extends_index = index_stop > 0 and index_end == index_start + shift

local writes = {}
function writes.put() put(table_name(), text(), text()) end
function writes.put_id() put(table_name(), struct.pack('>I4', final(number())), text()) end
function writes.drop() redis.call('UNLINK', table_name()) end
function writes.list()  -- with `most` 0, the list keeps all its ids
    local name, key, id, most = table_name(), text(), final(number()), number()
    put(name, key, ((redis.call('HGET', name, key) or '') .. struct.pack('<I4', id)):sub(-4 * most))
end
function writes.unlist()
    local name, key = table_name(), text()
    put(name, key, without(redis.call('HGET', name, key) or '', final(number())))
end
function writes.index()
    local packed, keys = struct.pack('<I4', final(number())), text()
    if not extends_index then return end
    put(keys_table, packed, keys)
    local fields = {}
    each_posting(holders_table, keys, function(_, key, holders)
        fields[#fields + 1] = key
        fields[#fields + 1] = (holders .. packed):sub(-4 * kept_holders)
    end)
    for start = 1, #fields, 2000 do
        redis.call('HSET', holders_table, unpack(fields, start, math.min(start + 1999, #fields)))
    end
end
function writes.unindex()
    local name, name_of_keys, id = table_name(), table_name(), number()
    local packed = struct.pack('<I4', id)
    each_posting(name, redis.call('HGET', name_of_keys, packed) or '', function(_, key, holders)
        put(name, key, without(holders, id))
    end)
    put(name_of_keys, packed, '')
end

for _, change in ipairs(changes) do
    at = change[1]
    while at < change[2] do writes[text()]() end
end
if extends_index then put(HEADER, end_key, string.format('%d', index_stop + shift)) end
for n = 3, #KEYS do
    local is_kept = KEYS[n]:find(':.*:') and redis.call('EXISTS', KEYS[n]) == 1  -- shared tables have one colon
    put(TABLES, KEYS[n], is_kept and string.format('%d', next_id + new_ids) or '')
end
redis.call('SETNX', FORMAT, mark)  -- the server may have come back empty
return {shift, rejected, {}}
