# PuppetDB's query API. What Puppet's HTTP client asks of that server, the fleet answers.
module ::Puppet::Util::Puppetdb::Http
  extend Partial

  SERVER = 'https://puppetdb:8081'
  ROOT = '/pdb/query/v4'

  class Config
    include Partial

    def server_urls = [URI(SERVER)]
    def server_url_timeout = 30
  end

  def self.config = Config.new

  def self.action(path, mode)
    Native.unsupported('sending a command to PuppetDB') unless mode == :query
    response = yield(Puppet.runtime[:http], URI("#{SERVER}/#{path.delete_prefix('/')}"), nil)
    raise Puppet::Util::Puppetdb::NotFoundError, "Failed to find '#{path}'" if response.code == 404

    response
  end

  # One request, as a query in the AST language.
  class Request
    # The fields that the further parts of a path stand for.
    KEYS = {
      'nodes' => %w[certname], 'factsets' => %w[certname], 'catalogs' => %w[certname],
      'environments' => %w[name], 'facts' => %w[name value], 'resources' => %w[type title]
    }.freeze
    # With its key in the path, such an entity gives one row and no array.
    SINGLE = %w[nodes factsets catalogs environments].freeze

    def initialize(path, params)
      @entity, *@keys = path.split('/').drop(1).map { |part| URI::DEFAULT_PARSER.unescape(part) }
      @params = params.except('pretty', 'origin', 'timeout')
      @conditions = []
    end

    # The data of the response, or nil for a 404.
    def answer
      return ask('facts[name] { group by name order by name }').map { |row| row['name'] } if @entity == 'fact-names'

      if SINGLE.include?(@entity) && @keys.size > 1
        @conditions << ['=', @entity == 'environments' ? 'environment' : 'certname', @keys.first]
        @entity, *@keys = @keys.drop(1)
      end
      @keys.zip(KEYS.fetch(@entity, [])) do |key, field|
        @conditions << ['=', field || Native.unsupported('this path of PuppetDB'), key]
      end
      rows = ask(query)
      SINGLE.include?(@entity) && @keys.any? ? rows.first : rows
    end

    private

    def ask(query) = Puppet::Util::Puppetdb.query_puppetdb(query)
    def data(value) = value.is_a?(String) && value.lstrip.start_with?('[') ? JSON.parse(value) : value

    def query
      given = data(@params['query'])
      return ['from', @entity, *[restricted(given)].compact, *clauses] if @entity
      return given + clauses if given.is_a?(Array)

      clauses.empty? ? given : Native.unsupported('paging parameters beside PQL')
    end

    def restricted(given)
      return given if @conditions.empty?
      return ['and', *@conditions, *[given].compact] unless given&.first == 'extract'

      grouping, condition = given.drop(2).partition { |part| part&.first == 'group_by' }
      [*given.take(2), restricted(condition.first), *grouping]
    end

    def clauses
      @params.except('query').map do |name, value|
        case name
        when 'limit', 'offset' then [name, Integer(value)]
        when 'order_by' then [name, data(value).map { |key| [key['field'], key.fetch('order', 'asc').downcase] }]
        else Native.unsupported("PuppetDB's parameter '#{name}'")
        end
      end
    end
  end

  module Serving
    private

    def transmit(verb, url, body)
      return super unless "#{url.scheme}://#{url.host}:#{url.port}" == SERVER && url.path.start_with?(ROOT)

      params = verb == :Post ? JSON.parse(body) : URI.decode_www_form(url.query.to_s).to_h
      found = Request.new(url.path.delete_prefix(ROOT), params).answer
      response = found ? Net::HTTPOK.new('1.1', '200', 'OK') : Net::HTTPNotFound.new('1.1', '404', 'Not Found')
      response.add_field('Content-Type', 'application/json;charset=utf-8')
      response.body = JSON.generate(found || { 'error' => 'No information is known about it' })
      response
    end
  end
  Puppet::HTTP::Client.prepend(Serving)

  # PuppetDB's clients were written for the Ruby of Puppet Server 7, which still has this method.
  def URI.escape(...) = URI::DEFAULT_PARSER.escape(...)
end
