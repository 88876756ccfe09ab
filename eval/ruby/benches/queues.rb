# Each of these would take minutes if one step cost as much as the whole.
queue = (1..1_000_000).to_a
1_000_000.times { queue << queue.shift }
1_000_000.times { |number| queue.unshift(number) }
text = 'é' * 50_000
p queue.size, (0...text.size).count { |index| text[index] == 'é' }
