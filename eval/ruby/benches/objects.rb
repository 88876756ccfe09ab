class Rule
  attr_reader :name, :port

  def initialize(name, port)
    @name = name
    @port = port
  end

  def low?
    return false unless port.is_a?(Integer)

    port < 1024
  end
end

p (1..1_000_000).count { |port| Rule.new(:ssh, port % 2000).low? }
