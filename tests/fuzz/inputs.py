"""Where the fuzzers start, and what they have found."""

SEEDS = {
    "url": [
        b"https://user:word@www.a.test.:8443/a/../b;jsessionid=1?utm_source=x&sid=5#top",
        "//[::1]/(S(abc))/õ?PHPSESSID=1&a".encode(),
        "http://õun.xn--p1ai/%2e%2e/".encode(),
    ],
    "robots_txt": [
        b"\xef\xbb\xbfUser-agent: *\nDisallow: /*a=$\nAllow: /%2F\nCrawl-delay: 1e1\nSitemap: /s",
        "user agent OtsingBot/1\r\nDisallow: /õ # c".encode("utf-16"),
    ],
    "html": [
        b"""<html lang=et><meta charset=windows-1257><title>404</title><base href=/b/>
        <meta name=robots content=none><meta name=date content=2026-03-01T10:00+02:00>
        <link rel=canonical href=c><h1><a href='?\xf5' rel=nofollow><img alt=x></a></h1>""",
        b"""<meta http-equiv=refresh content="40; url='/n'"><nav>a</nav><div class=menu hidden id=m>
        <table><tr><td>b<td><a href=/>c</a></table><template shadowrootmode=open>d</template>
        <svg><text>e</text></svg><select><option>f</select><ruby>g<rt>h</ruby><frameset>&#1;""",
    ],
    "sitemap": [
        b"<urlset><url><loc>/a?b&amp;c&#38;</loc><lastmod>2026-03-01T10:00Z</lastmod></url>",
        b"<rss><item><link><![CDATA[/a]]></link><pubDate>1 Mar 26 10:00 +0200</pubDate><!-- -->",
        b"<?xml encoding='koi8-r'?><a:feed><a:entry><a:link rel='alternate' href='/a'/><a:title>t",
        b"http://a.test/\nhttp://b.test/",
    ],
    "headers": [
        b"text/html; charset=utf-8\n0; url=/n\nbot: none\n</c>; rel=canonical\n1 Mar 2026 1:00\net",
        b'text/html;charset="iso-2022-jp"\n\nmax-snippet: 0\n\n2026-03-01T10:00:00+02:00',
    ],
    "query": [
        'a OR (b -"hea to"o"") site:õun.test/x NOT kat* allintitle: c++ e-post'.encode(),
        b"intitle:a inurl:b lang:et filetype:pdf after:2026-03-01 before:2027 -(o~ AND a:b)",
    ],
    "catalogue": [
        b'url,title,description,category\r\na.test,"A ""b""",=1,Ehitus/Katused\r\n',
        "Loend\n\nURL;Title;Description;Category\nhttp://õun.test/;'-Õ;;A / B\n".encode("utf-16"),
    ],
}

FINDINGS = {
    "a page that ends in the name of a meta tag": ("html", b"<p>a<META"),
}
