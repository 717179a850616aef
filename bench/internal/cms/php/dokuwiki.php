<?php
// Runs Debian's DokuWiki with its settings and data in a folder of our own.
require __DIR__ . '/edits.php';
define('DOKU_INC', '/usr/share/dokuwiki/');
define('DOKU_CONF', getenv('CMS_DIR') . '/conf/');

function text_of(string $id): string {
    return rawWiki($id);
}

function cms_rewrite(string $id, string $text): void {
    $GLOBALS['ID'] = $id;
    saveWikiText($id, $text, '');
}

function cms_delete(string $id): void {
    cms_rewrite($id, '');
}

function cms_option(string $name, string $value): void {
    $file = DOKU_CONF . 'local.php';
    file_put_contents($file, sprintf("\$conf[%s] = %s;\n", var_export($name, true), var_export($value, true)), FILE_APPEND);
    opcache_invalidate($file, true);
}

if (!file_exists(DOKU_CONF . 'local.php')) {
    file_put_contents(DOKU_CONF . 'local.php', "<?php\n");
    foreach (['savedir' => getenv('CMS_DIR') . '/data', 'baseurl' => getenv('CMS_URL'), 'basedir' => '/',
        'indexdelay' => '0', 'dnslookups' => '0', 'updatecheck' => '0', 'useheading' => '1'] as $name => $value) {
        cms_option($name, $value);
    }
}

if (is_edit()) {
    require DOKU_INC . 'inc/init.php';
    apply_edits();
    return;
}
$path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
if ($path === '/') {
    header('Location: /doku.php');
    return;
}
if (!str_ends_with($path, '.php') || str_contains($path, '..') || !is_file(DOKU_INC . $path)) {
    if (is_file(DOKU_INC . $path)) {
        return false;
    }
    http_response_code(404);
    echo 'Not found';
    return;
}
require DOKU_INC . $path;
