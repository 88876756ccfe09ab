# What a Hiera back end or a merging function does.
def deep_merge(first, second)
  first.merge(second) { |_, a, b| a.is_a?(Hash) && b.is_a?(Hash) ? deep_merge(a, b) : b }
end

data = (1..30).to_h { |number| ["key#{number}", { 'name' => "n#{number}", 'options' => { 'port' => number, 'tls' => true } }] }
found = 0
8000.times do
  merged = deep_merge(data, data)
  merged.each { |key, value| found += value['options']['port'] if value.key?('name') && data.fetch(key)['name'] != 'n1' }
  found += merged.keys.size + merged.select { |_, value| value['missing'].nil? }.size
end
p found
