# What functions do to the names of hosts and keys.
names = (1..100).map { |number| "web#{number}.dc#{number % 3}.example.org" }
count = 0
2000.times do
  names.each do |name|
    count += $1.size if name =~ /\A([a-z]+)\d+\./
    count += name.gsub(/[^a-z0-9]/, '_').size + name.sub(/\.example\.org\z/, '').size
    count += name.split(/\./).size if name.match?(/dc[01]/)
  end
end
p count
