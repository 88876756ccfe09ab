# Matchers of values.

module ::RSpec::Matchers
  Matchers = self

  class Eq < Simple
    def failure_message
      return "expected the text to be as on the `-` lines:\n#{Bunraku.diff(expected.first, actual)}" if lines?

      "expected: #{expected.first.inspect}\n     got: #{actual.inspect}"
    end

    def lines? = [expected.first, actual].all?(String) && (expected.first + actual).include?("\n")
  end

  class Be < Base
    def match?(actual) = !!actual
    def description = 'be'

    %i[== === =~ > >= < <=].each do |operator|
      define_method(operator) do |operand|
        Simple.new("be #{operator}", operand) { |actual| actual.__send__(operator, operand) }
      end
    end
  end

  class BeWithin < Base
    def initialize(delta) = @delta = delta
    def of(expected) = tap { @expected, @tolerance = expected, @delta }
    def percent_of(expected) = tap { @expected, @tolerance = expected, expected.abs * @delta / 100.0 }
    def match?(actual) = actual.respond_to?(:-) && (actual - expected).abs <= @tolerance
    def description = "be within #{@tolerance} of #{expected}"
  end

  class BeBetween < Base
    def initialize(least, most) = @expected = [least, most]
    def inclusive = tap { @exclusive = false }
    def exclusive = tap { @exclusive = true }
    def description = "be between #{expected.join(' and ')}"

    def match?(actual)
      actual.between?(*expected) && !(@exclusive && expected.include?(actual))
    rescue ArgumentError, NoMethodError
      false
    end
  end

  # `be_empty` calls `empty?`. Without such a method, the negation fails too.
  class Predicate < Base
    def initialize(words, methods, arguments, block)
      @words = words
      @methods = methods
      @arguments = arguments
      @block = block
    end

    def match?(actual) = answer(actual) == true
    def does_not_match?(actual) = answer(@actual = actual) == false
    def description = "#{@words.tr('_', ' ')} #{Matchers.list(@arguments)}".rstrip

    def answer(actual)
      method = @methods.find { |name| actual.respond_to?(name) }
      !!actual.__send__(method, *@arguments, &@block) if method
    end
  end

  # The negation of these holds only if none of the items does.
  class EachOf < Simple
    def match?(actual) = fits?(actual) && items.all? { |item| @test.call(actual, item) }
    def does_not_match?(actual) = fits?(@actual = actual) && items.none? { |item| @test.call(actual, item) }
    def fits?(_actual) = true
    def items = expected
  end

  class Include < EachOf
    def initialize(*expected) = super('include', *expected) { |actual, item| includes?(actual, item) }
    def fits?(actual) = actual.respond_to?(:include?)
    def exactly(count) = counted(Matchers.count(count)..Matchers.count(count))
    def at_least(count) = counted(Matchers.count(count)..)
    def at_most(count) = counted(0..Matchers.count(count))
    COUNTS.each_key { |word| define_method(word) { exactly(word) } }
    def times = self
    def match?(actual) = @range ? fits?(actual) && @range.cover?(count_in(actual, *expected)) : super
    def does_not_match?(actual) = @range ? fits?(@actual = actual) && !match?(actual) : super
    def items = expected.flat_map { |item| item.is_a?(Hash) && actual.is_a?(Hash) ? item.map { |pair| [pair].to_h } : [item] }

    def includes?(actual, item)
      return actual.include?(item) if actual.is_a?(String)
      return Matchers.fit_entry?(*item.first, actual) if actual.is_a?(Hash) && item.is_a?(Hash)

      actual.include?(item) || (actual.is_a?(Hash) ? actual.keys : actual).any? { |own| Matchers.fit?(item, own) }
    end

    private

    def counted(range) = tap { @range = range }
    def count_in(actual, item) = actual.is_a?(String) ? actual.scan(item).size : actual.count { |own| Matchers.fit?(item, own) }
  end

  class ContainExactly < Base
    def initialize(expected) = @expected = expected
    def description = "contain exactly #{Matchers.list(expected)}"

    def match?(actual)
      return false unless actual.respond_to?(:to_a) && !actual.nil?

      @items = actual.to_a
      return true if @items.tally == expected.tally

      @owners = {}
      @missing = expected.each_index.reject { |wanted| pair?(wanted, {}) }.map { |wanted| expected[wanted] }
      @missing.empty? && @items.size == expected.size
    end

    def failure_message
      return super unless @missing

      extra = @items.reject.with_index { |_, index| @owners.key?(index) }
      "expected other elements\n  missing: #{@missing.inspect}\n    extra: #{extra.inspect}"
    end

    private

    # Finds an item for one expectation, if need be by moving another expectation to a different item.
    def pair?(wanted, tried)
      @items.each_index.any? do |index|
        next if tried[index] || !Matchers.fit?(expected[wanted], @items[index])

        tried[index] = true
        @owners[index] = wanted if !@owners.key?(index) || pair?(@owners[index], tried)
      end
    end
  end

  def eq(expected) = Eq.new('eq', expected) { |actual| actual == expected }
  def eql(expected) = Eq.new('eql', expected) { |actual| actual.eql?(expected) }
  def equal(expected) = Simple.new('equal', expected) { |actual| actual.equal?(expected) }
  def be(*expected) = expected.empty? ? Be.new : equal(*expected)
  def be_nil = Simple.new('be nil', &:nil?)
  def be_truthy = Simple.new('be truthy') { |actual| actual }
  def be_falsey = Simple.new('be falsey', &:!)
  def be_a(expected) = Simple.new('be a kind of', expected) { |actual| actual.is_a?(expected) }
  def be_an_instance_of(expected) = Simple.new('be an instance of', expected) { |actual| actual.instance_of?(expected) }
  def be_within(delta) = BeWithin.new(delta)
  def be_between(least, most) = BeBetween.new(least, most)
  def include(*expected) = Include.new(*expected)
  def contain_exactly(*expected) = ContainExactly.new(expected)
  def match_array(expected) = ContainExactly.new(expected.is_a?(String) ? [expected] : [*expected])
  def cover(*expected) = EachOf.new('cover', *expected) { |actual, item| actual.cover?(item) }
  def respond_to(*expected) = EachOf.new('respond to', *expected) { |actual, name| actual.respond_to?(name) }
  def exist(*arguments) = Predicate.new('exist', %i[exist? exists?], arguments, nil)
  def satisfy(words = 'satisfy the block', &test) = Satisfy.new(words, &test)
  def start_with(*expected) = Simple.new('start with', *expected) { |actual| Matchers.edge?(actual, expected, :first) }
  def end_with(*expected) = Simple.new('end with', *expected) { |actual| Matchers.edge?(actual, expected, :last) }

  def match(expected)
    Simple.new('match', expected) do |actual|
      Matchers.fit?(expected, actual) || ([expected, actual].all? { |it| it.is_a?(String) || it.is_a?(Regexp) } && actual.match(expected))
    end
  end

  def all(matcher)
    Simple.new('all', matcher) { |actual| actual.is_a?(Enumerable) && actual.all? { |item| matcher.clone.matches?(item) } }
  end

  def have_attributes(expected)
    Simple.new('have attributes', expected) do |actual|
      expected.all? { |name, value| actual.respond_to?(name) && Matchers.fit?(value, actual.__send__(name)) }
    end
  end

  class Satisfy < Simple
    def matches?(actual, &test) = (test || @test).call(@actual = actual)
  end

  def self.edge?(actual, expected, side)
    return actual.send(side == :first ? :start_with? : :end_with?, expected.first) if actual.is_a?(String)
    return false unless actual.is_a?(Array)

    parts = expected.size == 1 && expected.first.is_a?(Array) ? expected.first : expected
    fit?(parts, actual.send(side, parts.size)) || (expected.size == 1 && fit?(expected.first, actual.send(side)))
  end

  def method_missing(name, *arguments, &block)
    case name
    when /\Abe_(?:an?_)?(.*)/ then Predicate.new(name.to_s, [:"#{$1}?", :"#{$1}s?"], arguments, block)
    when /\Ahave_(.*)/ then Predicate.new(name.to_s, [:"has_#{$1}?"], arguments, block)
    when /\A(yield_|throw_symbol)/ then Native.unsupported("the matcher `#{name}`")
    else ::RSpec::Core::AbsentGems.refuse("the method `#{name}`") || super
    end
  end

  %i[be_an be_a_kind_of be_kind_of].each { |name| alias_method name, :be_a }
  alias be_instance_of be_an_instance_of

  {
    be_a: %i[a_kind_of], be_an_instance_of: %i[an_instance_of],
    be_falsey: %i[be_falsy a_falsey_value a_falsy_value], be_truthy: %i[a_truthy_value], be_nil: %i[a_nil_value],
    be: %i[a_value], be_within: %i[a_value_within within], be_between: %i[a_value_between],
    eq: %i[an_object_eq_to eq_to], match: %i[match_regex a_string_matching an_object_matching matching],
    include: %i[a_collection_including a_string_including a_hash_including including],
    contain_exactly: %i[a_collection_containing_exactly containing_exactly],
    start_with: %i[a_string_starting_with a_collection_starting_with starting_with],
    end_with: %i[a_string_ending_with a_collection_ending_with ending_with],
    have_attributes: %i[an_object_having_attributes having_attributes],
    respond_to: %i[an_object_responding_to responding_to], satisfy: %i[an_object_satisfying satisfying]
  }.each { |name, others| others.each { |other| define_method(other) { |*arguments, &block| __send__(name, *arguments, &block).as_phrase } } }
end
