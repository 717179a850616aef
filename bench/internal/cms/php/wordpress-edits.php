<?php
// The edits of edits.go, made through the functions that WordPress's own screens call.

function or_throw(mixed $result): mixed {
    if (is_wp_error($result)) {
        throw new Exception($result->get_error_message());
    }
    return $result;
}

function post_named(string $slug): WP_Post {
    return get_page_by_path($slug, OBJECT, ['post', 'page']) ?? throw new Exception("nothing is named $slug");
}

function text_of(string $slug): string {
    return post_named($slug)->post_content;
}

function insert(array $post): int {
    return or_throw(wp_insert_post(wp_slash($post + ['post_status' => 'publish', 'post_author' => 1]), true));
}

function cms_install(): void {
    require ABSPATH . 'wp-admin/includes/upgrade.php';
    wp_install('Millbrook Town Council', 'clerk', 'clerk@millbrook.example', true, '', wp_generate_password());
    foreach (get_posts(['post_type' => ['post', 'page'], 'post_status' => 'any']) as $sample) {
        wp_delete_post($sample->ID, true);
    }
    update_option('blogdescription', 'Serving the town since 1894');
    update_option('permalink_structure', '/%postname%/');
    update_option('default_pingback_flag', 0);
}

function cms_permalinks(): void {
    flush_rewrite_rules(false);
}

function cms_at(string $time): void {
    add_filter('wp_insert_post_data', fn(array $post): array => ['post_modified' => $time, 'post_modified_gmt' => $time] + $post);
}

function cms_field(string $slug, string $name, string $value): void {
    or_throw(wp_update_post(wp_slash(['ID' => post_named($slug)->ID, $name => $value]), true));
}

function cms_rewrite(string $slug, string $html): void {
    cms_field($slug, 'post_content', $html);
}

function cms_delete(string $slug): void {
    wp_trash_post(post_named($slug)->ID);
}

function cms_restore(string $slug): void {
    add_filter('wp_untrash_post_status', fn(): string => 'publish');
    wp_untrash_post(post_named($slug . '__trashed')->ID);
}

function cms_option(string $name, string $value): void {
    update_option($name, $value);
}

function cms_page(string $slug, string $title, string $html): void {
    insert(['post_type' => 'page', 'post_name' => $slug, 'post_title' => $title, 'post_content' => $html, 'post_date' => '2026-06-01 09:00:00']);
}

function cms_publish(string $slug, string $title, string $date, string $category, array $tags, string $html): void {
    $term = term_exists($category, 'category') ?: or_throw(wp_insert_term($category, 'category'));
    insert(['post_name' => $slug, 'post_title' => $title, 'post_date' => $date, 'post_content' => $html,
        'post_category' => [(int) $term['term_id']], 'tags_input' => $tags]);
}

function cms_tag(string $slug, string $tag): void {
    or_throw(wp_set_post_tags(post_named($slug)->ID, [$tag], true));
}

function cms_describe(string $category, string $text): void {
    or_throw(wp_update_term(get_cat_ID($category), 'category', ['description' => $text]));
}

function cms_comment(string $slug, string $author, string $text, bool $approved): void {
    wp_insert_comment(['comment_post_ID' => post_named($slug)->ID, 'comment_author' => $author, 'comment_content' => $text,
        'comment_approved' => (int) $approved, 'comment_date' => '2026-12-12 18:05:00']);
}

function cms_theme(string $name): void {
    wp_get_theme($name)->exists() or throw new Exception("the theme $name is not installed");
    switch_theme($name);
}

function cms_front(string $home, string $news): void {
    update_option('show_on_front', 'page');
    update_option('page_on_front', post_named($home)->ID);
    update_option('page_for_posts', post_named($news)->ID);
}

function cms_menu(array $slugs): void {
    $menu = wp_get_nav_menu_object('Main')->term_id ?? or_throw(wp_create_nav_menu('Main'));
    foreach (wp_get_nav_menu_items($menu) as $item) {
        wp_delete_post($item->ID, true);
    }
    foreach ($slugs as $i => $slug) {
        or_throw(wp_update_nav_menu_item($menu, 0, ['menu-item-type' => 'post_type', 'menu-item-object' => 'page',
            'menu-item-object-id' => post_named($slug)->ID, 'menu-item-position' => $i + 1, 'menu-item-status' => 'publish']));
    }
    set_theme_mod('nav_menu_locations', ['primary' => $menu]);
}

// A new site's widgets: search, recent posts, recent comments, archives and categories.
function cms_widgets(): void {
    wp_set_sidebars_widgets(['sidebar-1' => ['block-2', 'block-3', 'block-4', 'block-5', 'block-6']]);
}

function cms_widget(int $number, string $title, string $html): void {
    $boxes = get_option('widget_custom_html', []);
    $boxes[$number] = ['title' => $title, 'content' => $html];
    update_option('widget_custom_html', $boxes);
    $sidebars = wp_get_sidebars_widgets();
    $id = "custom_html-$number";
    $sidebars['sidebar-1'] = array_values($html === '' ? array_diff($sidebars['sidebar-1'], [$id]) : array_unique([...$sidebars['sidebar-1'], $id]));
    wp_set_sidebars_widgets($sidebars);
}

function cms_footer(string $html): void {
    $id = get_block_template(get_stylesheet() . '//footer', 'wp_template_part')->wp_id ?? 0;
    $id = insert(['ID' => $id, 'post_type' => 'wp_template_part', 'post_name' => 'footer', 'post_title' => 'Footer',
        'post_content' => "<!-- wp:paragraph --><p>$html</p><!-- /wp:paragraph -->", 'tax_input' => ['wp_theme' => [get_stylesheet()]]]);
    wp_set_object_terms($id, get_stylesheet(), 'wp_theme');
    wp_set_object_terms($id, 'footer', 'wp_template_part_area');
}

function cms_upload(string $name, string $text): void {
    $stream = 'BT /F1 12 Tf 72 720 Td (' . addcslashes($text, '()\\') . ') Tj ET';
    $objects = ['<</Type/Catalog/Pages 2 0 R>>', '<</Type/Pages/Kids[3 0 R]/Count 1>>',
        '<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>',
        '<</Length ' . strlen($stream) . ">>\nstream\n$stream\nendstream", '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>'];
    $pdf = "%PDF-1.4\n";
    $table = "xref\n0 6\n0000000000 65535 f \n";
    foreach ($objects as $i => $object) {
        $table .= sprintf("%010d 00000 n \n", strlen($pdf));
        $pdf .= ($i + 1) . " 0 obj\n$object\nendobj\n";
    }
    file_put_contents(WP_CONTENT_DIR . "/uploads/$name", $pdf . $table . "trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n" . strlen($pdf) . "\n%%EOF\n");
}
