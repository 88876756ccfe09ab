# The deep_merge gem, version 1.2. It changes both of its arguments, and callers see that.
module ::DeepMerge
  extend Partial

  class InvalidParameter < StandardError; end
  DEFAULT_FIELD_KNOCKOUT_PREFIX = '--'

  def self.deep_merge!(source, dest, options = {}) = Merger.new(options).onto(source, dest)

  module DeepMergeHash
    def deep_merge!(source, options = {}) = DeepMerge.deep_merge!(source, self, options)
    def deep_merge(source, options = {}) = DeepMerge.deep_merge!(source, self, { preserve_unmergeables: true }.merge(options))
    def ko_deep_merge!(source, options = {}) = DeepMerge.deep_merge!(source, self, { knockout_prefix: '--' }.merge(options))
  end

  class Merger
    def initialize(options)
      @options = options
      @prefix = options[:knockout_prefix]
      @preserve = options[:preserve_unmergeables]
      raise InvalidParameter, 'knockout_prefix cannot be an empty string in deep_merge!' if @prefix == ''
      return unless @prefix && @preserve

      raise InvalidParameter, 'overwrite_unmergeable must be true if knockout_prefix is specified in deep_merge!'
    end

    # Lays `winner` over `base`, and gives the result.
    def onto(winner, base)
      return base if winner.nil? && !@options[:merge_nil_values]
      return winner unless base || @preserve

      case winner
      when Array then @options[:overwrite_arrays] ? winner : items_onto(winner, base)
      when Hash
        # A base that is no hash is dealt with anew for each entry.
        winner.each { |key, value| base.is_a?(Hash) ? entry_onto(key, value, base) : base = clash(winner, base) }
        base
      else clash(winner, base)
      end
    end

    private

    # A value with nothing below it meets a copy of itself, which sorts it and applies its knockouts.
    def entry_onto(key, value, base)
      is_kept_whole = !base[key] && value.is_a?(Array) && @options[:keep_array_duplicates]
      base[key] = is_kept_whole ? value.dup : onto(value, base[key] || value.dup)
    end

    def clash(winner, base)
      return base << winner if base.is_a?(Array) && @options[:extend_existing_arrays]
      return base if @preserve

      winner.is_a?(String) && target(winner) ? +'' : winner
    end

    def items_onto(items, base)
      if (separator = @options[:unpack_arrays])
        items, base = [items, base].map { |list| list.is_a?(Array) ? list.join(separator).split(separator) : list }
      end
      base = base.respond_to?(:clear) ? base.clear : nil if @prefix && items.delete(@prefix)
      unless base.is_a?(Array)
        return @preserve ? base : items.delete_if { |item| @prefix && item.is_a?(String) && item.match?(/^#{@prefix}/) }
      end

      items.delete_if { |item| (gone = target(item)) && [gone, item].each { |either| base.delete(either) } }
      merged = combined(items, base)
      @options[:sort_merged_arrays] ? merged.sort! : merged
    end

    def combined(items, base)
      if @options[:merge_hash_arrays] && items.all?(Hash) && base.all?(Hash)
        base.zip(items).map { |below, above| onto(above || {}, below) } + items.drop(base.size)
      else
        @options[:keep_array_duplicates] ? base.concat(items) : base | items
      end
    end

    # What `item` asks to remove, if it has the knockout prefix.
    def target(item)
      bare = item.gsub(/^#{@prefix}/, '') if @prefix && item.respond_to?(:gsub)
      bare unless bare == item
    end
  end
  private_constant :Merger
end
