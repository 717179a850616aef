<?php
// Runs Debian's WordPress with its settings and content in a folder of our own.
require __DIR__ . '/edits.php';
if (str_starts_with($_SERVER['REQUEST_URI'], '/wp-content/')) {
    return false;
}
define('ABSPATH', '/usr/share/wordpress/');
define('WP_CONTENT_DIR', getenv('CMS_DIR') . '/www/wp-content');
define('WP_HOME', getenv('CMS_URL'));
define('WP_SITEURL', WP_HOME);
define('DB_NAME', 'town');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('CMS_DIR') . '/db.sock');
define('DB_CHARSET', 'utf8mb4');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
unset($_SERVER['PATH_INFO']);

if (is_edit()) {
    if ((requested_edits()[0]['name'] ?? '') === 'install') {
        define('WP_INSTALLING', true);
        (new mysqli('localhost', DB_USER, '', '', 0, getenv('CMS_DIR') . '/db.sock'))->query('CREATE DATABASE town');
    }
    require ABSPATH . 'wp-settings.php';
    require __DIR__ . '/wordpress-edits.php';
    wp_set_current_user(defined('WP_INSTALLING') ? 0 : 1);
    kses_remove_filters();
    apply_edits();
    return;
}
define('WP_USE_THEMES', true);
require ABSPATH . 'wp-settings.php';
wp();
require ABSPATH . WPINC . '/template-loader.php';
