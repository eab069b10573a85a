<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ name[:16] }}</ShortName>
  <Description>{{ name }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  {% if request.settings.site.logo %}
  <Image>{{ request.home }}logo</Image>
  {% else %}
  <Image type="image/svg+xml" width="32" height="32">{{ request.home }}icon.svg</Image>
  {% endif %}
  <Url type="text/html" template="{{ request.home }}?q={searchTerms}"/>
  <Url type="application/json" template="{{ request.home }}api/search?q={searchTerms}"/>
  <Url type="application/opensearchdescription+xml" rel="self" template="{{ request.home }}opensearch.xml"/>
</OpenSearchDescription>
