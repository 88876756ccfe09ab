def twice(value)
  yield value
  yield value + 1
end

numbers = (1..1000).to_a
total = 0
1000.times do
  numbers.each { |number| twice(number) { |each| total += each } }
  total += numbers.map { |number| number * 2 }.select { |number| number % 3 == 0 }.size
end
p total
